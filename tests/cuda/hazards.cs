// C# that a line-for-line port to C++ gets wrong, or that makes a compiler warn.
// Every kernel takes the same arguments, and runs as one thread.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using Cudafy;
using Cudafy.Atomics;

enum Colour : byte { None, Red, Green }
[Flags] enum Side : uint { None = 0, Left = 1, Right = 2, Far = 0x80000000 }

struct Paint
{
    public Colour Colour;
    public int min;
    public int Paint2;
    public int Least(int other) => Math.Min(min, other);
    public int Shadow(int Paint2) => Paint2 * 10 + this.Paint2;
    public int Twice() => Hazards.Twice(min);
    public int Bump() => ++min;
}

struct Stack
{
    public int[] Items;
    public int Count;
    public void Push(int value) { Items[Count++] = value; }
    public int Pop() => Items[--Count];
}

struct Empty { public int One() => 1; }
struct Pair { public int A, B; public int Sum() => A + B; public void Swap() { (A, B) = (B, A); } }

[StructLayout(LayoutKind.Sequential, Pack = 1)]
struct Packed { public byte Tag; public Pair Pair; public long Wide; }

[StructLayout(LayoutKind.Sequential, Pack = 1)]
struct Even { public int Tag; public Pair Pair; }

[StructLayout(LayoutKind.Sequential, Size = 24)]
struct Padded { public short Value; }

class Node { public int Value; public Node Next; }

static class Hazards
{
    const bool Always = true;
    const int Wrapped = unchecked(int.MaxValue + 2);
    const float Overflowed = 1e38f * 100f;
    const double Rest = 7.5 % 2;
    const uint HighBit = 1u << 31;
    static readonly int[] Primes = { 2, 3, 5, 7 };
    static readonly int[,] Grid = { { 1, 2, 3 }, { 4, 5, 6 } };
    static readonly float[] Odd = { float.NaN, float.NegativeInfinity, -0f, float.Epsilon, 7.038531e-26f };

    public static int Twice(int x) => x * 2;
    static int Next(ref int x) => x += 1;
    static int Poke(int[] a, int i) { a[i] += 100; return i; }
    static int[] Longer(int[] a, int[] b) => a.Length >= b.Length ? a : b;
    static int Replace(ref int[] a, int[] b) { a = b; return 1; }
    static int Widen(ref int[,] a, int[,] b) { a = b; return 1; }
    static void Grow(ref long x) { x *= 3; }
    static int Length(string s) => s.Length;
    static int Kind(int[] a) => 1;
    static int Kind(int[,] a) => 2;
    static int Kind(ref int a) => 3;
    static int Kind(int a) => 4;
    static int Kind(long a) => 5;
    static int First(int[] a, int i) => a[i];
    static int First(int[] a, float x) => a[0] = (int)x;
    static int Never(int x) { if (Always) return x; for (int i = 0; i < x; i++) x--; return Unreached(x); }
    static int Unreached(int x) => -x;
    static int ByConstant() { switch (1) { case 1: return 7; } }
    [CudafyInline] static int Depth(int n) => n <= 0 ? 0 : Depth(n - 1) + 1;
    static int Ignores(int x, int y) { y = 3; return x; }

    [Cudafy]
    static void OperandOrder(int[] a, int[] b, long[] o)
    {
        int x = a[0], k = 0;
        o[k++] = x + Next(ref x) * x;
        o[k++] = a[1] + Poke(a, 1) + a[1];
        o[k++] = (x = 5) + (x = 7) * x;
        a[Poke(a, 2)] += a[2];
        a[x = 3] = x++;
        x += x += x;
        x = x--;
        o[k++] = x;
        o[k] = k = 9;
        b[0] = b[0]++ + b[0]++;
        b[2] = (b[2] += 3) * 2;
        o[10] = new Pair { A = Next(ref x), B = x + Next(ref x) }.Sum();
        ref int alias = ref x;
        o[11] = x + (alias = 2) + x;
        o[12] = b[1] + Math.Max(b[1]++, b[1]--);
    }

    [Cudafy]
    static void AtomicOrder(GThread thread, int[] a, int[] b, long[] o)
    {
        o[0] = a[0] + thread.atomicAdd(ref a[0], 5) * a[0];
        b[thread.atomicExch(ref b[0], 2) & 1] = b[0];
    }

    [Cudafy]
    static void StepsUnderConditions(int[] a, int[] b, long[] o)
    {
        int x = 1;
        o[0] = a[0] > 0 && x + Next(ref x) > 2 ? x : -x;
        o[1] = a[0] > 0 || x + Next(ref x) > 2 ? x + Next(ref x) : x - Next(ref x);
        int chosen = a[0] < 0 ? 0 : x * Next(ref x);
        o[2] = chosen;
        if (x < 0) o[3] = 1;
        else if (x + Next(ref x) < 0) o[3] = 2;
        else o[3] = x;
    }

    [Cudafy]
    static void StepsInLoops(int[] a, int[] b, long[] o)
    {
        int x = 0;
        while (x + Next(ref x) < 9) { if (x == 2) continue; o[0] += x; }
        do { if (x % 2 == 0) continue; int y = x; o[1] += y; } while (x + Next(ref x) < 20);
        for (int i = x + Next(ref x), n = 0; n + Next(ref n) < 12; i += x - Next(ref x))
        {
            switch (n) { case 2: continue; case 5: break; default: o[2] += i; break; }
            int z = i * 2;
            o[3] += z;
        }
        for (int[] p = a; p != null; p = p == a ? b : null) o[4] += p.Length;
    }

    [Cudafy]
    static void ArrayValues(int[] a, int[] b, long[] o)
    {
        int[] p = Longer(a, b), q = null;
        o[0] = p.Length * 100 + Longer(b, b)[1] + (q == null ? 1 : 0);
        p = q = b;
        o[1] = p[Replace(ref p, a)] + p.Length + q.Length;
        int n = 0;
        o[2] = (Next(ref n) > 0 ? Longer(a, b) : b).Length + n;
        int[][] rows = { a, b, new[] { 1, 0 } };
        p = rows[2];
        p = rows[p[0]];
        rows[rows[2][1] + 2] = a;
        o[3] = p.Length * 100 + rows[2].Length + rows[n++].Length * n;
        int[,] m = new int[2, 2] { { 1, 2 }, { 3, 4 } };
        o[4] = m[Widen(ref m, Grid), 0] * 10 + m[1, 0] + m.Length;
        var stack = new Stack { Items = new int[4] };
        stack.Push(4);
        stack.Push(stack.Pop() + stack.Count);
        stack.Push(9);
        o[5] = stack.Pop() - stack.Pop();
        var table = new Stack { Items = Primes };
        o[6] = table.Items[3] + Kind(a) + Kind(m) * 10 + Kind(ref n) * 100 + Kind(n) * 1000 + Kind(o[6]) * 10000;
        o[8] = First(a, 1) + First(b, 2f);
        o[7] = new int[0].Length + Grid[a.Length & 1, 2L] + Primes[(uint)n];
    }

    [Cudafy]
    static void StorageOutlivesItsBlock(int[] a, int[] b, long[] o)
    {
        int[] kept = null;
        if (a[0] > 0) { int[] inner = { a[0], 2, 3 }; kept = inner; }
        if (a[1] > 0) { int[] other = { 9, 9, a[1] }; o[0] = other[a[0] % 3]; }
        o[1] = kept[0] + kept[2];
        int[] picked = a[0] < 0 ? new int[2] : new[] { 4, a[1] };
        o[2] = picked[1];
        Node head = new Node { Value = 1 };
        if (a[0] > 0) head.Next = new Node { Value = a[0] };
        o[3] = head.Next.Value + (head.Next.Next == null ? 10 : 0);
    }

    [Cudafy]
    static void Jumps(int[] a, int[] b, long[] o)
    {
        int round = 0;
    again:
        if (round == 1) goto late;
        const int Step = 3;
        int[] table = { round, Step };
        ref int first = ref table[0];
        first += 5;
        o[round] = table[0] + table[1];
    late:
        if (++round < 3) goto again;
        switch (round)
        {
            case 0: int own = 4; o[4] = own; break;
            case 3: int both = 1; o[5] = both; goto case 4;
            case 4: both = Step; o[6] = both; goto default;
            default: { int inner = 8; o[7] = inner; } break;
        }
        goto end;
    unused:
        o[8] = 1;
    end: ;
    }

    [Cudafy]
    static void UnusedAndUnreachable(int[] a, int[] b, long[] o)
    {
        const int Spare = 4;
        int never, set = 1, counted = 0;
        int[] written = new int[2];
        Pair pair;
        Empty empty;
        set = 2;
        counted++;
        written[0] = 1;
        pair.A = 1;
        for (int i = 0, j = 0; i < 2; i++) j = i;
        Twice(a[0]);
        Math.Sqrt(a[0]);
        o[0] = Never(a[0]) + ByConstant() + Ignores(1, 2) + empty.One() + (written == null ? 1 : 0);
        while (true) { if (a[0]++ > 5) return; }
        o[1] = 1;
    }

    [Cudafy]
    static void Signs(GThread thread, int[] a, int[] b, long[] o)
    {
        uint u = (uint)b[2];
        ulong w = u;
        byte small = (byte)b[2];
        o[0] = (u >= 0 ? 1 : 0) + (0 > w ? 2 : 0) + (small < 0 ? 4 : 0) + (small == a[0] - 4 ? 8 : 0);
        o[1] = thread.threadIdx.x - 1;
        o[2] = (thread.threadIdx.x - 7) / 2 + (thread.threadIdx.x - 7) % 4 + (thread.threadIdx.x - 8 >> 1);
        o[3] = thread.threadIdx.x > b[2] ? thread.blockDim.x * -3 : thread.threadIdx.x + -1;
        o[4] = (thread.threadIdx.x >= 0 ? -thread.blockDim.x : ~thread.threadIdx.x) + (thread.threadIdx.x | b[2]);
        o[5] = (long)(thread.threadIdx.x - 0.5f + (thread.threadIdx.x - 2) * 2.0);
        switch (thread.threadIdx.x - 1) { case -1: o[6] = 1; break; }
        int x = b[2];
        x /= thread.blockDim.x + 1;
        x %= thread.blockDim.x + 2;
        o[7] = x;
        o[8] = Math.Max(thread.threadIdx.x, b[2]);
        switch ((int)small) { case 300: o[9] = 1; break; case -1: o[9] = 2; break; }
    }

    [Cudafy]
    static void Wrapping(int[] a, int[] b, long[] o)
    {
        int big = b[3], least = ~big;
        ushort wide = (ushort)b[2];
        long huge = (long)big << 32;
        o[0] = big + 1;
        o[1] = -least + big * -3;
        o[2] = big++ + least--;
        o[3] = wide * wide;
        wide *= wide;
        wide <<= 15;
        o[4] = wide;
        o[9] = wide >>= 23;
        o[5] = huge * 4 + huge + huge;
        o[6] = (b[2] << a[0] + 30) + (1 << b[2]) + (b[2] >> 33) + (1L << b[2]);
        least <<= 35;
        o[7] = least + Wrapped + HighBit + (3 << 31) + (-1 << 4);
        o[10] = System.Numerics.BitOperations.LeadingZeroCount(uint.MaxValue);
        o[8] = ++big + --least;
    }

    [Cudafy]
    static void Floats(int[] a, int[] b, long[] o)
    {
        float zero = a[0] - 3, big = b[3];
        o[0] = (int)(zero / zero) + (long)(zero / (double)zero) + (uint)-big;
        o[1] = (long)(a[0] / 0f);
        o[2] = (Overflowed > big ? 1 : 0) + (long)(Rest * 2);
        o[3] = (byte)(big * 4) + (short)(-big * 4);
        for (int i = 1; i < Odd.Length; i++) o[3 + i] = BitConverter.SingleToInt32Bits(Odd[i]);
        o[8] = float.IsNaN(Odd[0]) ? 1 : 0;
        o[11] = (float.IsNegative(-big) == true ? 1 : 0) + (double.IsNegative(-big) & a[0] > 0 ? 2 : 0);
        float x = -7.5f;
        x %= 2;
        x /= -0f;
        o[9] = (int)x;
        o[10] = (long)(double)(float)b[3] + (long)(b[3] + 0.0) + (long)(a[0] > 0 ? b[3] : 0f);
    }

    [Cudafy]
    static void Enums(int[] a, int[] b, long[] o)
    {
        Colour colour = (Colour)a[0];
        Side side = Side.Far | Side.Left;
        o[0] = (long)colour-- + (long)colour + (long)side;
        side ^= Side.Right;
        side &= ~Side.Left;
        switch (colour) { case Colour.Green: o[1] = 1; break; }
        switch (colour + 5) { case (Colour)7: o[2] = 1; break; case Colour.None: o[2] = 2; break; }
        o[3] = (side & Side.Far) != Side.None && side >= Side.None && (int)colour != (int)side ? (long)side : 0;
        o[4] = (long)((float)colour * 1.5f);
    }

    [Cudafy]
    static void Members(int[] a, int[] b, long[] o)
    {
        Paint Paint = new Paint { Colour = Colour.Red, min = a[0], Paint2 = 4 };
        o[0] = Paint.Least(2) + Paint.Shadow(7) * 10 + Paint.Twice() * 1000 + (int)Paint.Colour;
        o[1] = Paint.min + Paint.Bump() * Paint.min;
        var packed = new Packed[2];
        packed[1].Pair = new Pair { A = 1, B = a[0] };
        Packed one = packed[1];
        one.Wide = 5;
        one.Pair.Swap();
        Grow(ref one.Wide);
        o[2] = packed[a[0] & 1].Pair.Sum() * 100 + one.Pair.A * 10 + one.Wide;
        packed[0].Wide = long.MaxValue;
        o[6] = packed[a[0] & 4].Wide++ - 1;
        packed[0].Wide++;
        o[7] = packed[0].Wide;
        var even = new Even[2];
        even[1].Pair.B = 6;
        even[a[0] & 1].Pair.Swap();
        o[5] = even[1].Pair.A;
        var padded = new Padded[] { new Padded { Value = 3 }, default };
        o[3] = padded[a[0] & 2 >> 2].Value;
        var pairs = new[] { a[0] > 0 ? new Pair { A = a[1] } : new Pair { B = a[2] } };
        var nested = (a[0] > 5 ? (a[1], 5) : (a[2], 1), (a[0] > 0 ? (a[3], 1) : (a[4], 2)).Item1);
        o[4] = pairs[0].A + nested.Item1.Item1 + nested.Item2;
    }

    [Cudafy]
    static void Text(int[] a, int[] b, long[] o)
    {
        // A trigraph at the end ??/
        o[0] = 1; // and a backslash \
        o[1] = 2; /* one that closes *\/ early \
        */
        string text = "a\"\\??/\0\ud800F\u00e9\u202e\n";
        for (int i = 0; i < text.Length; i++) o[2 + i] = text[i];
        o[14] = Length("") + Length("four") + '\'' + '\u00e9' + '\ud800' + "xyz"[a[0] - 1];
    }

    struct tm { public int errno, stdin; public int assert() => errno + stdin; }
    const int gamma = 2, M_PI = 3;
    static int index(int NULL, int unix) => NULL - unix;
    static int wrapping(int größe) => größe + 1;

    [Cudafy]
    static void HeaderNames(int[] a, int[] b, long[] o)
    {
        int INT_MAX = a[0], linux = a[1], y1 = a[2], aLen0 = a.Length, __CUDACC__ = 1, min = Math.Min(y1, linux);
        var time = new tm { errno = INT_MAX, stdin = gamma * M_PI };
        o[0] = index(time.assert(), min) + wrapping(aLen0) + __CUDACC__;
    }

    [Cudafy]
    static void Reports(int[] a, int[] b, long[] o)
    {
        if (a[0] < 0) Console.WriteLine("\u00e9 {0} {1} 100% {2}??!", a[0] + 1L, a[1] > 1, (byte)a[2]);
        if (a[0] < 0) Console.Write("");
        if (a[0] < 0) throw new ArgumentException("never \"thrown\"");
        Debug.Assert(a[0]++ > 0 || b[0] == 2, "holds");
        Debug.Assert(new Pair { A = 1, B = a[0] }.Sum() > 0);
        o[0] = Depth(a[0]);
    }

    [Cudafy]
    static unsafe void Pointers(GThread thread, int[] a, int[] b, long[] o)
    {
        int* digits = stackalloc int[4] { 1, 2, 3, 4 };
        int* end = digits + 3;
        o[0] = end[thread.threadIdx.x - 2] + *(end - 1) + (end - digits);
        int x = 1;
        int* p = &x;
        o[1] = x + (*p = 5) + x;
        fixed (int* q = a) o[2] = ((byte*)q)[4] + *(short*)(q + 2);
        float one = 1;
        o[3] = *(int*)&one;
    }

    static int Advance(ref int position) => position = (position + 1) % 3;

    [Cudafy]
    static void NamedIndices(int[] a, int[] b, long[] o)
    {
        int positionInTheArray = 0, elementsInEachRow = a[0];
        b[positionInTheArray * elementsInEachRow + a[0]]++;
        o[positionInTheArray * elementsInEachRow + 1] += Advance(ref positionInTheArray);
        o[0] = Advance(ref positionInTheArray) + (o[positionInTheArray * elementsInEachRow + 1] += 5);
        o[positionInTheArray * elementsInEachRow + 2] += Advance(ref positionInTheArray) + a[1]
            + (o[positionInTheArray * elementsInEachRow + 2] += 7);
        if (a[0] < 0 && (o[positionInTheArray + 1000000 / (elementsInEachRow - 3)] += 1) > 0) o[3] = 1;
        for (; positionInTheArray < 3; o[positionInTheArray * elementsInEachRow + 4] += 9)
            if (++positionInTheArray == 2) continue;
        a[a[0] + positionInTheArray - elementsInEachRow - 3] -= 2;
    }
}
