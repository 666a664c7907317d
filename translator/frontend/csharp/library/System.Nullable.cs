namespace System;

// A value, or null.
public struct Nullable<T>
{
    readonly bool hasValue;
    readonly T value;

    public Nullable(T value)
    {
        hasValue = true;
        this.value = value;
    }

    [Inline] public readonly bool HasValue => hasValue;
    [Special] public extern readonly T Value { get; }
    [Inline] public readonly T GetValueOrDefault() => value;
    [Inline] public readonly T GetValueOrDefault(T defaultValue) => hasValue ? value : defaultValue;
}
