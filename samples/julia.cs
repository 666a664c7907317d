using Cudafy;

public class JuliaSet
{
    public const int MaxSteps = 255;

    // The picture spans -Reach to Reach along both axes.
    public const float Reach = 1.5f;

    // Shades each pixel by how long z = z * z + c takes to escape from its point.
    [Cudafy]
    public static void Render(GThread thread, byte[,] image, float cReal, float cImaginary)
    {
        int column = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        int row = thread.blockIdx.y * thread.blockDim.y + thread.threadIdx.y;
        int height = image.GetLength(0);
        int width = image.GetLength(1);
        if (row >= height || column >= width)
            return;

        float x = Reach * (2 * column - width) / width;
        float y = Reach * (2 * row - height) / height;
        image[row, column] = (byte)StepsToEscape(x, y, cReal, cImaginary);
    }

    // A point further than 2 from the origin never comes back.
    static int StepsToEscape(float x, float y, float cReal, float cImaginary)
    {
        int steps = 0;
        while (steps < MaxSteps && x * x + y * y <= 4)
        {
            float nextX = x * x - y * y + cReal;
            y = 2 * x * y + cImaginary;
            x = nextX;
            steps++;
        }
        return steps;
    }
}
