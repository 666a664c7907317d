using System;
using System.Linq;
using System.Threading.Tasks;
using Cudafy;
using Cudafy.Host;
using Cudafy.SIMDFunctions;
using Cudafy.Translator;
using Some.Package.That.Nothing.Uses;

namespace Tour
{
    // Prints one line for each step, with what it gave or what it threw.
    internal static class Program
    {
        private static GPGPU gpu;

        private static void Main(string[] args)
        {
            Step("open", () =>
            {
                gpu = CudafyHost.GetDevice(eGPUType.OpenCL);
                gpu.LoadModule(CudafyTranslator.Cudafy(ePlatform.x64, eArchitecture.sm_20, typeof(Kernels)));
                return gpu.GetDeviceProperties().WarpSize;
            });
            if (gpu == null)
                return;
            Launches();
            Layouts();
            Memory();
            Modules();
            Mistakes();
        }

        private static void Step(string name, Func<object> action)
        {
            try { Console.WriteLine("{0}: {1}", name, action()); }
            catch (CudafyException error) { Console.WriteLine("{0}: ! {1}", name, error.Message); }
        }

        private static void Step(string name, Action action) => Step(name, () => { action(); return "done"; });

        private static T[] Get<T>(T[] dev)
        {
            var host = new T[gpu.GetDeviceMemory(dev).TotalSize];
            gpu.CopyFromDevice(dev, host);
            return host;
        }

        private static string Show<T>(T[] dev) => string.Join(" ", Get(dev));

        private static int[] Put(params int[] values) => gpu.CopyToDevice(values);

        private static void Launches()
        {
            int[] a = Put(1, 2, 3), b = Put(10, 20, 30), c = gpu.Allocate(new int[3]);
            Step("dynamic", () => { gpu.Launch(2, 2).Add(a, b, c); return Show(c); });
            Step("in place", () => { gpu.Launch(2, 2, "Add", c, b, c); return Show(c); });
            Step("typed", () => { gpu.Launch<int[], int[], int[]>(1, 2, Kernels.Add, a, a, c); return Show(c); });
            Step("large", () =>
            {
                int[] ramp = Put(Enumerable.Range(0, 100003).ToArray()), sum = gpu.Allocate<int>(100003);
                gpu.Launch(391, 256).Add(ramp, ramp, sum);
                return Get(sum).Sum(value => (long)value);
            });
            Step("three axes", () =>
            {
                int[,,] cube = gpu.Allocate<int>(2, 3, 4);
                gpu.Launch(new dim3(1, 3, 2), 4).Number(cube);
                return gpu.GetValue(cube, 1, 2, 3);
            });
            Step("checked", () =>
            {
                gpu.LaunchGrid(2, 2).Add(a, b, c);
                gpu.LaunchFor(3).Add(c, b, c);
                string first = Show(c);
                gpu.LaunchFor(0).Add(a, a, c);
                return first + " / " + Show(c);
            });
            Step("spans", () =>
            {
                gpu.Launch(1, 3).Twice(a, c);
                gpu.LaunchFor(1).Twice(a, b);
                return Show(c);
            });
            Step("overloads", () =>
            {
                float[] real = gpu.Allocate<float>();
                gpu.Launch().Fill(c, 7);
                gpu.Launch().Fill(real, 2f);
                return gpu.GetValue(c, 0) + " " + Show(real);
            });
            Step("intrinsic on the host", () => new GThread(0, 0, null).vadd4(0x01FF, 0x0102));
            Step("thread made by hand", () =>
            {
                var sum = new int[8];
                int[] ramp = Enumerable.Range(0, 8).ToArray();
                Kernels.Add(new GThread(1, 0, new GBlock(new GGrid(2), 4, 1, 0)), ramp, ramp, sum);
                return string.Join(" ", sum);
            });
            Step("threads", () =>
            {
                var sums = new int[4];
                Parallel.For(0, 4, i =>
                    { int[] x = Put(i); gpu.Launch(1, 1).Add(x, x, x); gpu.CopyFromDevice(x, out sums[i]); });
                return string.Join(" ", sums);
            });
        }

        private static void Layouts()
        {
            var mixed = new Mixed { Letter = 'A', Other = true, Weight = 1000, Mode = Mode.Double };
            Step("scalars", () =>
            {
                double[] o = gpu.Allocate<double>(4);
                gpu.Launch().Scalars(true, (byte)200, mixed, 'a', 3, Mode.Double, gpu.CopyToDevice("xyz"), o);
                string first = Show(o);
                gpu.Launch(1, 1, Kernels.Scalars, false, (byte)0, mixed, 'a', 3L, Mode.Off, "ab", o);
                return first + " / " + Show(o);
            });
            Step("structs", () =>
            {
                Mixed[] items = gpu.CopyToDevice(new[] { mixed, mixed });
                bool[] flags = gpu.CopyToDevice(new[] { false, true });
                Packed[] packed = gpu.CopyToDevice(new[] { new Packed(), new Packed { Tag = 3, Value = 70000 } });
                (byte, double)[] pairs = gpu.CopyToDevice(new (byte, double)[] { (1, 2), (3, 4) });
                gpu.Launch(1, 2).Flip(items, flags, packed, pairs);
                Mixed last = Get(items)[1];
                return $"{last.Flag} {last.Letter} {last.Weight} {Show(flags)} {Get(packed)[1].Value} {Show(pairs)}";
            });
            Step("arrays in structs", () =>
            {
                Row[] rows = { new Row { Scale = 2, Cells = new[] { 1, 2 } }, new Row { Scale = 3, Cells = Put(5) } };
                Row[] dev = gpu.CopyToDevice(rows);
                gpu.Launch(1, 2).SumRows(dev);
                Row[] after = Get(dev);
                return $"{after[0].Sum} {after[0].Cells[1]} {rows[0].Cells[1]} {after[1].Sum} {Show(after[1].Cells)}";
            });
            Step("jagged", () =>
            {
                int[][] jagged = gpu.CopyToDevice(new[] { new int[3], new int[1] });
                gpu.Launch().First(new Row { Cells = Put(40) }, jagged);
                return Get(jagged)[1][0];
            });
            Step("fields", () =>
            {
                int[] cells = Put(Enumerable.Repeat(2, 1 << 20).ToArray()), o = gpu.Allocate<int>(1 << 20);
                gpu.Launch(1000, 256).Spread(new Row { Scale = 3, Cells = cells, Sum = 250001 }, o);
                gpu.Launch(1, 1).Spread(new Row { Scale = 5, Cells = cells, Sum = 1 }, cells);
                return Get(o).Sum() + " " + Get(cells)[0];
            });
            Step("objects", () =>
            {
                var head = new Node { Value = 10, Next = new Node { Value = 1, Next = new Node { Value = 2 } } };
                gpu.Launch().Walk(DeviceClassHelper.CreateDeviceObject(gpu, head));
                DeviceClassHelper.UpdateFromDevice(gpu, head);
                return head.Next.Value + " " + head.Next.Next.Value;
            });
        }

        private static void Memory()
        {
            Step("copies", () =>
            {
                int[] dev = Put(1, 2, 3, 4, 5, 6);
                gpu.CopyToDevice(new[] { 7, 8, 9 }, 1, dev, 0, 2);
                gpu.CopyOnDevice(dev, 0, dev, 4, 2);
                gpu.Set(dev, 3, 1);
                return Show(dev);
            });
            Step("count of 0", () =>
            {
                int[] all = Put(1, 2, 3), rest = Put(1, 2, 3);
                gpu.Set(all, 0, 0);
                gpu.Set(rest, 1, 0);
                return Show(all) + " / " + Show(rest);
            });
            Step("pinned survives", () =>
            {
                IntPtr pinned = gpu.HostAllocate<int>(1);
                int[] dev = Put(1);
                bool isSame = gpu.GetDeviceMemory(dev) == gpu.GetDeviceMemory(dev);
                CudafyHost.ClearAllDeviceMemories();
                gpu.HostFree(pinned);
                return isSame + " " + gpu.IsOnGPU(dev);
            });
            Step("locked", () =>
            {
                bool seen = false;
                var other = new System.Threading.Thread(() => seen = gpu.IsLocked);
                gpu.Lock();
                other.Start();
                other.Join();
                gpu.Unlock();
                return seen + " " + gpu.IsLocked;
            });
            Step("by hand", () =>
            {
                int[] dev = Put(1, 2, 3);
                gpu.Launch(1, 4).AddByHand(dev, (short)10, 0.5, new Bytes(), 0, 2);
                return Show(dev);
            });
            Step("too few by hand", () => { gpu.Launch(1, 4).AddByHand(Put(1), 10); });
            Step("device pointers", () =>
            {
                int[] dev = Put(1, 2, 3, 4);
                DevicePtrEx whole = gpu.GetDeviceMemory(dev), tail = gpu.GetDeviceMemory(gpu.Cast(2, dev, 2));
                gpu.CopyOnDevice<long>(whole, 0, tail, 0, 1);
                return Show(dev) + " " + tail.CreatedFromCast + " " + (gpu.GetDeviceMemoryFromIntPtr(whole.Pointer) == dev);
            });
            Step("short device pointer", () =>
                gpu.CopyOnDevice<long>(gpu.GetDeviceMemory(Put(1, 2)), 0, gpu.GetDeviceMemory(Put(1)), 0, 1));
            Step("views", () =>
            {
                int[] dev = Put(1, 2, 3, 4, 5, 6), tail = gpu.Cast(3, dev, 3), head = gpu.Cast(dev, 3);
                gpu.Launch(1, 3).Add(head, head, tail);
                return Show(dev) + " / " + gpu.GetValue(gpu.Cast(dev, 2, 3), 1, 1) + " " + Show(
                    gpu.Cast<int, byte>(4, dev, 2));
            });
            Step("streams", () =>
            {
                IntPtr pinned = gpu.HostAllocate<int>(4);
                int[] dev = gpu.Allocate<int>(4), host = new int[4];
                pinned.Write(new[] { 1, 2, 3 });
                pinned.Set(3, 4);
                gpu.StartTimer();
                gpu.CopyToDeviceAsync(pinned, 0, dev, 0, 4, 1);
                gpu.LaunchAsync(1, 4, 1, "Add", dev, dev, dev);
                gpu.CopyFromDeviceAsync(dev, 0, pinned, 0, 4, 1);
                gpu.SynchronizeStream(1);
                GPGPU.CopyOnHost(pinned, 0, host, 0, 4);
                gpu.HostFree(pinned);
                gpu.DestroyStream(1);
                return string.Join(" ", host) + " " + (gpu.StopTimer() >= 0);
            });
            Step("constants", () =>
            {
                Kernels.Late = new float[] { 0, 0, 20 };
                gpu.CopyToConstantMemory(new[,] { { 0, 1000 }, { 300, 0 } }, Kernels.Table);
                gpu.FreeAll();
                float[] o = gpu.Allocate<float>();
                gpu.Launch().Constants(o);
                string first = Show(o);
                gpu.CopyToConstantMemory(new float[] { 40 }, 0, Kernels.Late, 2, 1);
                gpu.Launch().Constants(o);
                return first + " " + Show(o) + " " + Kernels.Table[1, 0];
            });
            Step("constant count of 0", () =>
            {
                float[] o = gpu.Allocate<float>();
                gpu.CopyToConstantMemory(new float[] { 1, 2, 60 }, 0, Kernels.Late, 0, 0);
                gpu.Launch().Constants(o);
                return Show(o);
            });
        }

        private static void Modules()
        {
            int[] o = gpu.Allocate<int>();
            Step("own name", () => { gpu.Launch().Name(o); return Show(o); });
            Step("calling class", () => { gpu.LoadModule(Others.Own()); gpu.Launch().Name(o); return Show(o); });
            Step("not loaded", () => { gpu.Launch().Add(o, o, o); });
            Step("shared name", () =>
                { gpu.LoadModule(CudafyTranslator.Cudafy(typeof(Kernels)), false); gpu.Launch().Name(o); });
            Step("qualified", () => { gpu.Launch(1, 1, "Kernels.Name", o); return Show(o); });
            Step("module in a stream", () =>
            {
                var stream = new System.IO.MemoryStream();
                CudafyTranslator.Cudafy(typeof(Others)).Serialize(stream);
                stream.Position = 0;
                gpu.LoadModule(CudafyModule.Deserialize(stream));
                return string.Join(" ", gpu.GetMemberNames());
            });
            Step("assembly", () =>
            {
                gpu.LoadModule(typeof(Program).Assembly.GetCudafyModule());
                gpu.Launch().Fill(o, 5);
                return Show(o) + " " + typeof(Program).Assembly.HasCudafyModule() + " " + typeof(int).Assembly.HasCudafyModule();
            });
            Step("members", () =>
            {
                CudafyModule module = CudafyTranslator.Cudafy(typeof(Kernels), typeof(Row));
                return module.Functions["Add"].MethodType + " " + module.Functions["Square"].MethodType + " "
                    + string.Join(" ", module.Constants.Keys) + " " + string.Join(" ", module.Types.Keys);
            });
            Step("peer", () => gpu.CanAccessPeer(gpu).ToString());
            Step("own peer", () => gpu.EnablePeerAccess(gpu));
            Step("replaced source", () => gpu.LoadModule(new CudafyModule { SourceCode = "__global__ void F() { }" }));
            Step("formats", () => new CudafyHostException(CudafyHostException.csCUDA_EXCEPTION_X_X, "a", "b").Message);
            Step("cache", () =>
            {
                CudafyModule cached = CudafyModule.TryDeserialize("Others");
                gpu.LoadModule(cached);
                gpu.Launch().Name(o);
                return Show(o) + " " + cached.TryVerifyChecksums();
            });
            Step("refused", () => { gpu.Launch().Refused(o); return Show(o); });
            Step("edited", () => { gpu.Launch().Answer(o); return Show(o); });
        }

        private static void Mistakes()
        {
            int[] a = Put(1, 2, 3), freed = Put(1);
            gpu.Free(freed);
            Step("host array", () => { gpu.Launch().Add(a, new int[3], a); });
            Step("host array in struct", () => { gpu.Launch().First(new Row { Cells = new int[1] }, null); });
            Step("freed", () => { gpu.Launch().Add(a, a, freed); });
            Step("element type", () => { gpu.Launch().Add(a, gpu.Allocate<float>(3), a); });
            Step("scalar type", () => { gpu.Launch().Fill(a, 1.0); });
            Step("count", () => { gpu.Launch().Add(a, a); });
            Step("unknown", () => { gpu.Launch().Subtract(a); });
            Step("block", () => { gpu.Launch(1, new dim3(64, 64)).Add(a, a, a); });
            Step("short host array", () => gpu.CopyFromDevice(a, new int[2]));
            Step("swapped copy", () => gpu.CopyFromDevice(new int[3], a));
            Step("short pinned source", () => gpu.CopyToDeviceAsync(gpu.HostAllocate<int>(2), 0, a, 0, 3, 1));
            Step("short pinned target", () => gpu.HostAllocate<int>(4).AddOffset<int>(2).Write(new int[3]));
            Step("not constant", () => gpu.CopyToConstantMemory(new int[3], a));
            Step("crash", () => { gpu.Launch().Crash(a); gpu.Synchronize(); });
        }
    }
}
