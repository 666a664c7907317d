using Cudafy;

public class MatrixMultiply
{
    // Launch with blocks of Tile by Tile threads.
    public const int Tile = 16;

    // c = a * b. A block loads each tile once into shared memory, where all its threads reuse it.
    [Cudafy]
    public static void Multiply(GThread thread, float[,] a, float[,] b, float[,] c)
    {
        float[,] tileA = thread.AllocateShared<float>("tileA", Tile, Tile);
        float[,] tileB = thread.AllocateShared<float>("tileB", Tile, Tile);
        int x = thread.threadIdx.x;
        int y = thread.threadIdx.y;
        int row = thread.blockIdx.y * Tile + y;
        int column = thread.blockIdx.x * Tile + x;
        int rows = c.GetLength(0);
        int columns = c.GetLength(1);
        int inner = a.GetLength(1);

        float sum = 0;
        for (int start = 0; start < inner; start += Tile)
        {
            // Zeros pad the tiles that hang over an edge.
            tileA[y, x] = row < rows && start + x < inner ? a[row, start + x] : 0;
            tileB[y, x] = start + y < inner && column < columns ? b[start + y, column] : 0;
            thread.SyncThreads();

            for (int k = 0; k < Tile; k++)
                sum += tileA[y, k] * tileB[k, x];
            thread.SyncThreads(); // Nobody may refill a tile that is still being read.
        }

        if (row < rows && column < columns)
            c[row, column] = sum;
    }
}
