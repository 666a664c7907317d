namespace System;

// Also `Length`, indexing and `Slice`.
public struct ReadOnlySpan<T>
{
    [Inline] public bool IsEmpty => this.Length == 0;
    [Inline] public void CopyTo(Span<T> destination) => Elements.CopySpan<T>(this, destination);
}
