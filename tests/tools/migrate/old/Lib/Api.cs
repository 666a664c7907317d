[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Old App, PublicKey=00000000000000000400000000000000")]

namespace Lib
{
    // Today's .NET has a System.Range too.
    public struct Range
    {
        public int Size;
    }

    internal static class Api
    {
#if WIDE
        public static int Get() { return -1; }
#else
        public static int Get() { return Math.Abs(-3); }
#endif
    }
}
