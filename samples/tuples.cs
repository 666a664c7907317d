using System;
using Cudafy;

public class RowExtremes
{
    // Finds the spread of each row, and the column that holds its peak.
    [Cudafy]
    public static void Summarize(GThread thread, float[,] table, float[] spreads, int[] peakColumns)
    {
        int row = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (row >= table.GetLength(0))
            return;

        var (low, high) = Bounds(table, row);
        spreads[row] = high - low;
        peakColumns[row] = Peak(table, row).Item1;
    }

    // A value tuple, with named parts.
    static (float Low, float High) Bounds(float[,] table, int row)
    {
        var bounds = (Low: table[row, 0], High: table[row, 0]);
        for (int column = 1; column < table.GetLength(1); column++)
            bounds = (Math.Min(bounds.Low, table[row, column]), Math.Max(bounds.High, table[row, column]));
        return bounds;
    }

    // System.Tuple works too, and needs no heap.
    static Tuple<int, float> Peak(float[,] table, int row)
    {
        var best = Tuple.Create(0, table[row, 0]);
        for (int column = 1; column < table.GetLength(1); column++)
        {
            if (table[row, column] > best.Item2)
                best = Tuple.Create(column, table[row, column]);
        }
        return best;
    }
}
