using Cudafy;

namespace Rings
{
    public class Kernels
    {
        private const int White = unchecked((int)0xFFFFFFFF), Teal = unchecked((int)0xFF008080);

        // Paints rings around the centre of a square picture, one pixel to a thread.
        [Cudafy]
        public static void Paint(GThread thread, int[] pixels, int size, int ringWidth)
        {
            int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
            if (i >= pixels.Length || size <= 0 || ringWidth <= 0)
                return;
            float x = i % size - size / 2, y = i / size - size / 2;
            int ring = (int)GMath.Sqrt(x * x + y * y) / ringWidth;
            pixels[i] = ring % 2 == 0 ? Teal : White;
        }
    }
}
