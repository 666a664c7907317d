using System.Numerics;

namespace System;

// .NET's introspective sort, step for step, so that equal keys end in the same order.
// `L` is a SortKeys or a SortPairs.
internal static class Sorting
{
    const int ShortRun = 16;

    [Inline] public static void ByValue<K>(Span<K> keys) => Sort(new SortKeys<K> { keys = keys }, keys);

    [Inline] public static void ByKey<K, V>(Span<K> keys, Span<V> items) =>
        Sort(new SortPairs<K, V> { keys = keys, items = items }, keys);

    // NaNs are set aside first, so floats need only `<`.
    [Inline] public static bool Precedes<K>(K a, K b) => Numbers.IsBelow(a, b);
    [Inline] public static bool Precedes(float a, float b) => a < b;
    [Inline] public static bool Precedes(double a, double b) => a < b;

    // The span is given only to choose among these by the type of its keys.
    [Inline] static void Sort<L, K>(L list, Span<K> keys) => SortFrom(list, 0);
    [Inline] static void Sort<L>(L list, Span<float> keys) => SortWithNaNs(list);
    [Inline] static void Sort<L>(L list, Span<double> keys) => SortWithNaNs(list);

    // NaNs come first.
    static void SortWithNaNs<L>(L list)
    {
        int nans = 0;
        for (int i = 0; i < list.keys.Length; i++)
            if (double.IsNaN(list.keys[i]))
                list.Swap(nans++, i);
        SortFrom(list, nans);
    }

    static void SortFrom<L>(L list, int first)
    {
        if (list.keys.Length - first <= ShortRun)
            SortShortRun(list, first, list.keys.Length - 1);
        else
            QuickSort(list, first, list.keys.Length - 1);
    }

    static void QuickSort<L>(L list, int first, int last)
    {
        // The longer side of each partition waits here, so there is one entry for each halving at most.
        int[,] waiting = new int[27, 3];
        int count = 0;
        int depthLeft = 2 * (BitOperations.Log2((uint)(last - first + 1)) + 1);
        while (true)
        {
            while (last - first >= ShortRun && depthLeft > 0)
            {
                int pivot = Partition(list, first, last);
                bool leftIsShorter = pivot - first < last - pivot;
                waiting[count, 0] = leftIsShorter ? pivot + 1 : first;
                waiting[count, 1] = leftIsShorter ? last : pivot - 1;
                waiting[count, 2] = --depthLeft;
                count++;
                if (leftIsShorter)
                    last = pivot - 1;
                else
                    first = pivot + 1;
            }
            if (last - first < ShortRun)
                SortShortRun(list, first, last);
            else
                HeapSort(list, first, last - first + 1);
            if (count == 0)
                return;
            count--;
            first = waiting[count, 0];
            last = waiting[count, 1];
            depthLeft = waiting[count, 2];
        }
    }

    static void SortShortRun<L>(L list, int first, int last)
    {
        if (last - first == 2)
        {
            SortThree(list, first, first + 1, last);
            return;
        }
        for (int next = first + 1; next <= last; next++)
            for (int i = next; i > first && list.Less(i, i - 1); i--)
                list.Swap(i, i - 1);
    }

    static void SortThree<L>(L list, int a, int b, int c)
    {
        if (list.Less(b, a))
            list.Swap(a, b);
        if (list.Less(c, a))
            list.Swap(a, c);
        if (list.Less(c, b))
            list.Swap(b, c);
    }

    // Splits the run about the median of three, and returns where that ends up.
    static int Partition<L>(L list, int first, int last)
    {
        int middle = first + ((last - first) >> 1);
        int pivot = last - 1;
        SortThree(list, first, middle, last);
        list.Swap(middle, pivot);
        int left = first, right = pivot;
        while (true)
        {
            do
                left++;
            while (left < pivot && list.Less(left, pivot));
            do
                right--;
            while (right > first && list.Less(pivot, right));
            if (left >= right)
                break;
            list.Swap(left, right);
        }
        list.Swap(left, pivot);
        return left;
    }

    static void HeapSort<L>(L list, int first, int count)
    {
        for (int node = count / 2 - 1; node >= 0; node--)
            SiftDown(list, first, node, count);
        for (int size = count - 1; size > 0; size--)
        {
            list.Swap(first, first + size);
            SiftDown(list, first, 0, size);
        }
    }

    static void SiftDown<L>(L list, int first, int node, int size)
    {
        while (node < size / 2)
        {
            int child = 2 * node + 1;
            if (child + 1 < size && list.Less(first + child, first + child + 1))
                child++;
            if (!list.Less(first + node, first + child))
                return;
            list.Swap(first + node, first + child);
            node = child;
        }
    }
}
