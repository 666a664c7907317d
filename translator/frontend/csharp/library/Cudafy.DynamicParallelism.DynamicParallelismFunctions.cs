namespace Cudafy.DynamicParallelism
{
    public static class DynamicParallelismFunctions
    {
        /// Queues a kernel of the same class. It has finished by the time the parent's launch has.
        [Variadic] public static extern int Launch(this GThread thread, dim3 gridSize, dim3 blockSize, string functionName, params object[] args);

        [Unavailable("CUDA 12 removed cudaDeviceSynchronize from device code; read the child's results in a later launch")]
        public static extern int SynchronizeDevice(this GThread thread);

        [Unavailable("ask the host for the number of devices, and pass it as an argument")]
        public static extern int GetDeviceCount(this GThread thread, ref int count);

        [Unavailable("ask the host for the device's number, and pass it as an argument")]
        public static extern int GetDeviceID(this GThread thread, ref int id);

        [Unavailable("use the result of Launch, which is the launch's error code")]
        public static extern int GetLastError(this GThread thread);
    }
}
