using Cudafy;

internal static class Kernels
{
    [Cudafy] public static void Which(int[] o) { o[0] = 1; }

    [Cudafy] public static void Answer(int[] o) { o[0] = Numbers.Answer(); }

    [Cudafy] public static void Weigh(int[] o) { o[0] = Library.Weights[0]; }
}
