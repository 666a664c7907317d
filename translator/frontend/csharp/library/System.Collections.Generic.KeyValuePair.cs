namespace System.Collections.Generic;

public static class KeyValuePair
{
    [Inline] public static KeyValuePair<K, V> Create<K, V>(K key, V value) => new KeyValuePair<K, V>(key, value);
}

public struct KeyValuePair<K, V>
{
    public readonly K Key;
    public readonly V Value;

    public KeyValuePair(K key, V value)
    {
        Key = key;
        Value = value;
    }

    public void Deconstruct(out K key, out V value)
    {
        key = Key;
        value = Value;
    }
}
