// App does not refer to this project, so there `Math` means .NET's.
public static class Math
{
    public static int Abs(int x) { return 100; }
}
