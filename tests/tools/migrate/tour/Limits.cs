namespace Tour
{
    public static class Limits
    {
        public static readonly int[] Table = { Numbers.Answer };
    }
}
