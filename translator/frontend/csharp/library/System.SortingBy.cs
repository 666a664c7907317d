using System.Numerics;

namespace System;

// .NET's introspective sort with a comparison. Each call has the same arguments in the same order as there, unlike in
// `Sorting`, so that even a comparison that never returns 0 leaves equal items where .NET does.
internal static class SortingBy
{
    const int ShortRun = 16;

    public static void Sort<T>(Span<T> items, Comparison<T> compare)
    {
        // The left side of each partition waits here, so there is one entry for each level of depth at most.
        int[,] waiting = new int[64, 3];
        int count = 0, first = 0, size = items.Length;
        int depthLeft = 2 * (BitOperations.Log2((uint)size) + 1);
        while (true)
        {
            while (size > ShortRun && depthLeft > 0)
            {
                int pivot = Partition(items.Slice(first, size), compare);
                waiting[count, 0] = first;
                waiting[count, 1] = pivot;
                waiting[count, 2] = --depthLeft;
                count++;
                first += pivot + 1;
                size -= pivot + 1;
            }
            if (size <= ShortRun)
                SortShortRun(items.Slice(first, size), compare);
            else
                HeapSort(items.Slice(first, size), compare);
            if (count == 0)
                return;
            count--;
            first = waiting[count, 0];
            size = waiting[count, 1];
            depthLeft = waiting[count, 2];
        }
    }

    static void SwapIfGreater<T>(Span<T> items, Comparison<T> compare, int i, int j)
    {
        if (compare(items[i], items[j]) > 0)
            Elements.Swap(items, i, j);
    }

    static void SortThree<T>(Span<T> items, Comparison<T> compare, int middle, int last)
    {
        SwapIfGreater(items, compare, 0, middle);
        SwapIfGreater(items, compare, 0, last);
        SwapIfGreater(items, compare, middle, last);
    }

    static void SortShortRun<T>(Span<T> items, Comparison<T> compare)
    {
        if (items.Length == 2)
            SwapIfGreater(items, compare, 0, 1);
        else if (items.Length == 3)
            SortThree(items, compare, 1, 2);
        else
            for (int next = 1; next < items.Length; next++)
                for (int i = next; i > 0 && compare(items[i], items[i - 1]) < 0; i--)
                    Elements.Swap(items, i, i - 1);
    }

    // Splits the items about the median of three, and returns where that ends up.
    static int Partition<T>(Span<T> items, Comparison<T> compare)
    {
        int last = items.Length - 1;
        SortThree(items, compare, last >> 1, last);
        T pivot = items[last >> 1];
        Elements.Swap(items, last >> 1, last - 1);
        int left = 0, right = last - 1;
        while (left < right)
        {
            do
                left++;
            while (compare(items[left], pivot) < 0);
            do
                right--;
            while (compare(pivot, items[right]) < 0);
            if (left < right)
                Elements.Swap(items, left, right);
        }
        Elements.Swap(items, left, last - 1);
        return left;
    }

    static void HeapSort<T>(Span<T> items, Comparison<T> compare)
    {
        for (int node = items.Length / 2 - 1; node >= 0; node--)
            SiftDown(items, compare, node, items.Length);
        for (int size = items.Length - 1; size > 0; size--)
        {
            Elements.Swap(items, 0, size);
            SiftDown(items, compare, 0, size);
        }
    }

    static void SiftDown<T>(Span<T> items, Comparison<T> compare, int node, int size)
    {
        while (node < size / 2)
        {
            int child = 2 * node + 1;
            if (child + 1 < size && compare(items[child], items[child + 1]) < 0)
                child++;
            if (compare(items[node], items[child]) >= 0)
                return;
            Elements.Swap(items, node, child);
            node = child;
        }
    }
}
