using Cudafy;

namespace Tour
{
    public class Edited
    {
        [Cudafy] public static void Answer(int[] o) { o[0] = Limits.Table[0]; }
    }
}
