using System;
using Cudafy;

public readonly record struct Cell(int Row, float Weight = 2) { public float Load => Row * Weight; }
public interface IScore { int Score(); }
public struct Scored : IScore { public float Value; public int Score() => 1; int IScore.Score() => 2; }

public static partial class ModernKernels
{
    static partial void Twice(ref int v);
    static partial void Twice(ref int v) { v *= 2; }
    static partial void Unwritten(int v);

    [Cudafy]
    public static unsafe void Spans(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] none = null, some = { 1, 2, 3 };
        Twice(ref some[2]); Unwritten(one++);
        r.Add(new Span<int>(none ?? some, one, 2)[1]);
        fixed (int* start = some) r.Add(new ReadOnlySpan<int>(start + 1, 2)[0]);
    }

    static readonly int[][] Rows = { new[] { 1 }, new[] { 2, 3 } };
    static readonly string[] Words = { "ab", "cde" };
    static float gravity = 9.5f;

    static int ScoreOf<T>(T item) where T : IScore => item.Score();

    [Cudafy]
    public static void Equality(double[] o, int one)
    {
        var r = new Recorder(o);
        var cell = new Cell(one, float.NaN);
        var (row, weight) = cell with { Weight = 4 };
        r.Add(cell == cell); r.Add(cell != new Cell(one)); r.Add(row + weight); r.Add(new Cell(3).Load);
        var scored = new Scored { Value = -0f };
        r.Add(scored.Equals(default(Scored))); r.Add(scored.Score()); r.Add(ScoreOf(scored));
        var pair = new ValueTuple<int, float>(one, float.NaN);
        r.Add(pair.Equals(pair)); r.Add(pair == pair); r.Add(pair.CompareTo((1, 0f))); r.Add(pair.CompareTo((0, 0f)));
        var pairs = new[] { (2, 1), (one, 5), (one, 3) };
        Array.Sort(pairs);
        r.Add(pairs[0].Item2 * 10 + pairs[1].Item2);
    }

    [Cudafy]
    public static void Tables(double[] o, int one)
    {
        var r = new Recorder(o);
        foreach (int[] row in Rows) r.Add(row[row.Length - 1] * gravity);
        for (int k = 0; k < Words.Length; k++) r.Add(Words[k][one] + Rows[k].Length);
        r.Add(Words[one] == "cde"); r.Add(Words[0] != "ab");
        switch (Words[one]) { case "ab": r.Add(1); break; case "cde": r.Add(2); break; }
    }
}
