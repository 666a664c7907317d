namespace System;

// The sequence of .NET's seeded generator: Knuth's subtractive method.
public unsafe class Random
{
    const int Lag = 55;

    fixed int history[Lag + 1];
    int position;

    [Unavailable("a kernel has no source of entropy; give a seed, such as the thread's index")]
    public Random() { }

    [Unavailable("threads cannot share a generator; give each its own, with new Random(seed)")]
    public static Random Shared => null;

    public Random(int Seed)
    {
        int previous = 161803398 - (Seed == int.MinValue ? int.MaxValue : Math.Abs(Seed));
        int next = 1;
        history[Lag] = previous;
        for (int i = 1; i < Lag; i++)
        {
            int slot = 21 * i % Lag;
            history[slot] = next;
            next = Difference(previous, next);
            previous = history[slot];
        }
        for (int round = 0; round < 4; round++)
            for (int i = 1; i <= Lag; i++)
                history[i] = Difference(history[i], history[1 + (i + 30) % Lag]);
    }

    public int Next()
    {
        position = position == Lag ? 1 : position + 1;
        int partner = position > Lag - 21 ? position + 21 - Lag : position + 21;
        int value = Difference(history[position], history[partner]);
        history[position] = value == int.MaxValue ? value - 1 : value;
        return history[position];
    }

    public int Next(int maxValue)
    {
        Faults.Unless(maxValue >= 0, "Next's maximum is negative");
        return (int)(NextDouble() * maxValue);
    }

    public int Next(int minValue, int maxValue)
    {
        Faults.Unless(minValue <= maxValue, "Next's minimum is above its maximum");
        long range = (long)maxValue - minValue;
        double sample = range <= int.MaxValue ? NextDouble() : NextWideSample();
        return (int)((long)(sample * range) + minValue);
    }

    public double NextDouble() => Next() * (1.0 / int.MaxValue);

    public float NextSingle()
    {
        float value;
        do
            value = (float)NextDouble();
        while (value == 1);
        return value;
    }

    [Inline] public long NextInt64() => NextInt64(0, long.MaxValue);
    [Inline] public long NextInt64(long maxValue) => NextInt64(0, maxValue);

    public long NextInt64(long minValue, long maxValue)
    {
        Faults.Unless(minValue <= maxValue, "NextInt64's minimum is above its maximum");
        ulong range = (ulong)maxValue - (ulong)minValue;
        if (range <= 1)
            return minValue;
        ulong offset;
        do
        {
            ulong bits = (ulong)Next(1 << 22) | ((ulong)Next(1 << 22) << 22) | ((ulong)Next(1 << 20) << 44);
            offset = bits >> System.Numerics.BitOperations.LeadingZeroCount(range - 1);
        }
        while (offset >= range);
        return (long)((ulong)minValue + offset);
    }

    public void NextBytes(Span<byte> buffer)
    {
        for (int i = 0; i < buffer.Length; i++)
            buffer[i] = (byte)Next();
    }

    [Inline] public void Shuffle<T>(T[] values) => Shuffle(values.AsSpan());

    public void Shuffle<T>(Span<T> values)
    {
        for (int i = 0; i < values.Length - 1; i++)
            Elements.Swap(values, i, Next(i, values.Length));
    }

    static int Difference(int a, int b)
    {
        int difference = unchecked(a - b);
        return difference < 0 ? difference + int.MaxValue : difference;
    }

    // From 0 to 1 in 32 bits, where NextDouble has 31.
    double NextWideSample()
    {
        int magnitude = Next();
        double value = Next() % 2 == 0 ? -magnitude : magnitude;
        return (value + (int.MaxValue - 1)) / (2.0 * int.MaxValue - 1);
    }
}
