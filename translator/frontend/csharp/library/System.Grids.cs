namespace System;

// Arrays of two or three dimensions, taken row by row as one run of elements. `G` is either.
internal static class Grids
{
    public static void Fill<G, T>(G grid, T value, int index, int length)
    {
        Faults.Unless(length >= 0, "the length to clear is negative");
        for (int i = 0; i < length; i++)
            At(grid, index + i) = value;
    }

    // Right even if the two ranges overlap within one array.
    public static void Copy<G>(G source, int sourceIndex, G destination, int destinationIndex, int length)
    {
        Faults.Unless(length >= 0, "the length to copy is negative");
        for (int step = 0; step < length; step++)
        {
            int i = destinationIndex <= sourceIndex ? step : length - 1 - step;
            At(destination, destinationIndex + i) = At(source, sourceIndex + i);
        }
    }

    static ref T At<T>(T[,] grid, int index) => ref grid[index / grid.GetLength(1), index % grid.GetLength(1)];

    static ref T At<T>(T[,,] grid, int index)
    {
        int row = index / grid.GetLength(2);
        return ref grid[row / grid.GetLength(1), row % grid.GetLength(1), index % grid.GetLength(2)];
    }
}
