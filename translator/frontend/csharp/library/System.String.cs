namespace System;

// Also `Length` and indexing. A kernel reads strings, and makes no new ones.
public struct String
{
    public const string Empty = "";

    [Inline] public static bool IsNullOrEmpty(string value) => value.AsSpan().IsEmpty;
    public static bool Equals(string a, string b) =>
        a == null || b == null ? a == null && b == null : Elements.SequenceEqual(a, b);

    [Inline] public bool Contains(char value) => IndexOf(value) >= 0;
    [Inline] public bool Contains(string value) => Elements.IndexOfPart(this, value) >= 0;
    [Inline] public int IndexOf(char value, int startIndex = 0) =>
        Elements.IndexOf(this, value, startIndex, this.Length);
    [Inline] public int LastIndexOf(char value) => Elements.LastIndexOf(this, value, this.Length);
    [Inline] public bool StartsWith(char value) => this.Length > 0 && this[0] == value;
    [Inline] public bool EndsWith(char value) => this.Length > 0 && this[this.Length - 1] == value;
    [Inline] public bool Equals(string value) => value != null && Elements.SequenceEqual(this, value);

    [Unavailable("it depends on the culture; use AsSpan().IndexOf(value), which compares code units")]
    public extern int IndexOf(string value);
    [Unavailable("it depends on the culture; use AsSpan().StartsWith(value), which compares code units")]
    public extern bool StartsWith(string value);
    [Unavailable("it depends on the culture; use AsSpan().EndsWith(value), which compares code units")]
    public extern bool EndsWith(string value);
    [Unavailable("it makes a new string; use AsSpan(start, length)")]
    public extern string Substring(int startIndex, int length = 0);
}
