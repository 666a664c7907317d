using System;
using Cudafy;

public class JaggedImage
{
    // Blurs along each row. Rows may differ in length; from Python, pass lists of arrays.
    // A block takes one row, and its threads share out the pixels.
    [Cudafy]
    public static void BlurRows(GThread thread, byte[][] image, byte[][] blurred)
    {
        int y = thread.blockIdx.x;
        if (y >= image.Length)
            return;

        byte[] row = image[y];
        for (int x = thread.threadIdx.x; x < row.Length; x += thread.blockDim.x)
        {
            // The pixels at the ends stand in for their missing neighbours.
            int left = row[Math.Max(x - 1, 0)];
            int right = row[Math.Min(x + 1, row.Length - 1)];
            blurred[y][x] = (byte)((left + 2 * row[x] + right) / 4);
        }
    }
}
