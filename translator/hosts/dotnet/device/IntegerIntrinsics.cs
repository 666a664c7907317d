using System;
using System.Numerics;

namespace Cudafy.IntegerIntrinsics;

public static class IntegerIntrinsicsFunctions
{
    public static int popcount(this GThread thread, uint val) => BitOperations.PopCount(val);

    public static int popcountll(this GThread thread, ulong val) => BitOperations.PopCount(val);

    public static int clz(this GThread thread, int val) => BitOperations.LeadingZeroCount((uint)val);

    public static int clzll(this GThread thread, long val) => BitOperations.LeadingZeroCount((ulong)val);

    public static int mul24(this GThread thread, int x, int y) => (x << 8 >> 8) * (y << 8 >> 8);

    public static uint umul24(this GThread thread, uint x, uint y) => (x & 0xFFFFFF) * (y & 0xFFFFFF);

    public static int mulhi(this GThread thread, int x, int y) => (int)((long)x * y >> 32);

    public static uint umulhi(this GThread thread, uint x, uint y) => (uint)((ulong)x * y >> 32);

    public static long mul64hi(this GThread thread, long x, long y) => Math.BigMul(x, y, out _);

    public static ulong umul64hi(this GThread thread, ulong x, ulong y) => Math.BigMul(x, y, out _);
}
