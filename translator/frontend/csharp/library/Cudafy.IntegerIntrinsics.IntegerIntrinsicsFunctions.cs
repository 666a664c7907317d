namespace Cudafy.IntegerIntrinsics;

// CUDA's integer intrinsics, with the hardware's results: `mul24` keeps 32 bits of the product.
public static class IntegerIntrinsicsFunctions
{
    [Intrinsic("count_ones")] public static extern int popcount(this GThread thread, uint val);
    [Intrinsic("count_ones")] public static extern int popcountll(this GThread thread, ulong val);
    [Intrinsic("leading_zeros")] public static extern int clz(this GThread thread, int val);
    [Intrinsic("leading_zeros")] public static extern int clzll(this GThread thread, long val);
    [Intrinsic("multiply_24")] public static extern int mul24(this GThread thread, int x, int y);
    [Intrinsic("multiply_24")] public static extern uint umul24(this GThread thread, uint x, uint y);
    [Intrinsic("multiply_high")] public static extern int mulhi(this GThread thread, int x, int y);
    [Intrinsic("multiply_high")] public static extern uint umulhi(this GThread thread, uint x, uint y);
    [Intrinsic("multiply_high")] public static extern long mul64hi(this GThread thread, long x, long y);
    [Intrinsic("multiply_high")] public static extern ulong umul64hi(this GThread thread, ulong x, ulong y);
}
