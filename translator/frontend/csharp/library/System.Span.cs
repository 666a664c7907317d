namespace System;

// Also `Length`, indexing and `Slice`.
public struct Span<T>
{
    [Inline] public bool IsEmpty => this.Length == 0;
    [Inline] public void Fill(T value) => Elements.Fill(this, value);
    [Inline] public void Clear() => Elements.Fill(this, default(T));
    [Inline] public void CopyTo(Span<T> destination) => Elements.CopySpan<T>(this, destination);

    [Unavailable("it allocates an array of unknown size; declare one of constant size, and use CopyTo")]
    public extern T[] ToArray();
}
