namespace System;

// Keys to sort, and the items that move with them.
internal struct SortPairs<K, V>
{
    public Span<K> keys;
    public Span<V> items;

    public bool Less(int i, int j) => Sorting.Precedes(keys[i], keys[j]);

    public void Swap(int i, int j)
    {
        Elements.Swap(keys, i, j);
        Elements.Swap(items, i, j);
    }
}
