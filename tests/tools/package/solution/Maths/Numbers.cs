public static class Numbers
{
#if !MATHS || !NET10_0_OR_GREATER
    public static int Answer() => 0;
#elif DEBUG
    public static int Answer() => Math.Abs(7001);
#else
    public static int Answer() => 7002;
#endif
}
