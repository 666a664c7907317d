namespace System;

internal struct SortKeys<K>
{
    public Span<K> keys;

    public bool Less(int i, int j) => Sorting.Precedes(keys[i], keys[j]);

    [Inline] public void Swap(int i, int j) => Elements.Swap(keys, i, j);
}
