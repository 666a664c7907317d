using System;
using System.Collections.Generic;

namespace Cs2cu;

/// <summary>The shift register of the XORWOW generator. A step is linear in its bits, so a jump is a matrix.</summary>
internal static class Xorshift
{
    public const int Words = 5;
    private const int Bits = Words * 32;

    /// <summary>Entry k says, for each bit, what it has become after 2^k steps.</summary>
    private static readonly List<uint[][]> Jumps = [];

    public static uint Step(Span<uint> state)
    {
        uint first = state[0] ^ state[0] >> 2, last = state[^1];
        state[1..].CopyTo(state);
        return state[^1] = last ^ last << 4 ^ first ^ first << 1;
    }

    /// <summary>Takes `count` times 2^`log2` steps.</summary>
    public static void Jump(Span<uint> state, ulong count, int log2)
    {
        for (; count != 0; count >>= 1, log2++)
            if ((count & 1) != 0)
                Apply(Matrix(log2), state).CopyTo(state);
    }

    private static uint[][] Matrix(int log2)
    {
        lock (Jumps)
        {
            while (Jumps.Count <= log2)
            {
                var rows = new uint[Bits][];
                for (int bit = 0; bit < Bits; bit++)
                    rows[bit] = Jumps.Count == 0 ? AfterOneStep(bit) : Apply(Jumps[^1], Jumps[^1][bit]);
                Jumps.Add(rows);
            }
            return Jumps[log2];
        }
    }

    private static uint[] AfterOneStep(int bit)
    {
        var state = new uint[Words];
        state[bit / 32] = 1u << bit % 32;
        Step(state);
        return state;
    }

    private static uint[] Apply(uint[][] matrix, ReadOnlySpan<uint> state)
    {
        var result = new uint[Words];
        for (int bit = 0; bit < Bits; bit++)
            if ((state[bit / 32] >> bit % 32 & 1) != 0)
                for (int word = 0; word < Words; word++)
                    result[word] ^= matrix[bit][word];
        return result;
    }
}
