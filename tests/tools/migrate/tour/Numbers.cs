namespace Tour
{
    public static class Numbers
    {
        public const int Answer = 41;
    }
}
