namespace System;

// What arrays, spans and strings have in common. `S` is any of them.
internal static class Elements
{
    public static void Swap<S>(S values, int i, int j)
    {
        var held = values[i];
        values[i] = values[j];
        values[j] = held;
    }

    public static void Fill<S, T>(S values, T value)
    {
        for (int i = 0; i < values.Length; i++)
            values[i] = value;
    }

    public static void Reverse<S>(S values)
    {
        for (int i = 0; i < values.Length / 2; i++)
            Swap(values, i, values.Length - 1 - i);
    }

    // The first index from `start` to before `end` that holds the value, or -1.
    public static int IndexOf<S, T>(S values, T value, int start, int end)
    {
        Faults.Unless(0 <= start && start <= end && end <= values.Length, "the range to search is out of bounds");
        for (int i = start; i < end; i++)
            if (values[i].Equals(value))
                return i;
        return -1;
    }

    // The last index before `end` that holds the value, or -1.
    public static int LastIndexOf<S, T>(S values, T value, int end)
    {
        Faults.Unless(values.Length == 0 || (end > 0 && end <= values.Length), "the range to search is out of bounds");
        for (int i = Math.Min(end, values.Length) - 1; i >= 0; i--)
            if (values[i].Equals(value))
                return i;
        return -1;
    }

    // An index that holds the value, or the complement of the index where it belongs.
    public static int BinarySearch<S, T>(S values, T value, int start, int length)
    {
        Faults.Unless(start >= 0 && length >= 0 && length <= values.Length - start,
            "the range to search is out of bounds");
        int low = start, high = start + length - 1;
        while (low <= high)
        {
            int middle = low + ((high - low) >> 1);
            int order = values[middle].CompareTo(value);
            if (order == 0)
                return middle;
            if (order < 0)
                low = middle + 1;
            else
                high = middle - 1;
        }
        return ~low;
    }

    public static int Count<S, T>(S values, T value)
    {
        int count = 0;
        for (int i = 0; i < values.Length; i++)
            if (values[i].Equals(value))
                count++;
        return count;
    }

    // Whether `part` stands in `values` at `start`.
    public static bool HasAt<S, P>(S values, P part, int start)
    {
        if (start < 0 || part.Length > values.Length - start)
            return false;
        for (int i = 0; i < part.Length; i++)
            if (!values[start + i].Equals(part[i]))
                return false;
        return true;
    }

    public static int IndexOfPart<S, P>(S values, P part)
    {
        for (int start = 0; start <= values.Length - part.Length; start++)
            if (HasAt(values, part, start))
                return start;
        return -1;
    }

    public static bool SequenceEqual<S, P>(S first, P second) =>
        first.Length == second.Length && HasAt(first, second, 0);

    // Right even if the two ranges overlap within one array.
    public static void Copy<S, D>(S source, int sourceIndex, D destination, int destinationIndex, int length)
    {
        Faults.Unless(length >= 0, "the length to copy is negative");
        if (destinationIndex <= sourceIndex)
            for (int i = 0; i < length; i++)
                destination[destinationIndex + i] = source[sourceIndex + i];
        else
            for (int i = length - 1; i >= 0; i--)
                destination[destinationIndex + i] = source[sourceIndex + i];
    }

    // Right even if the spans overlap.
    public static unsafe void CopySpan<T>(ReadOnlySpan<T> source, Span<T> destination)
    {
        if (source.Length == 0)
            return;
        bool goesForward;
        fixed (T* from = &source[0], to = &destination[0])
            goesForward = to <= from;
        for (int step = 0; step < source.Length; step++)
        {
            int i = goesForward ? step : source.Length - 1 - step;
            destination[i] = source[i];
        }
    }
}
