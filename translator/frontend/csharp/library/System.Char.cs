using System.Globalization;

namespace System;

// Right for all of UTF-16. A kernel has no current culture, so `ToUpper` and `ToLower` use the invariant one.
public struct Char
{
    public const char MinValue = '\0';
    public const char MaxValue = '\uFFFF';

    [Inline] public static bool IsAscii(char c) => c < 128;
    public static bool IsBetween(char c, char minInclusive, char maxInclusive) =>
        (uint)(c - minInclusive) <= (uint)(maxInclusive - minInclusive);
    public static bool IsAsciiDigit(char c) => c >= '0' && c <= '9';
    public static bool IsAsciiLetterLower(char c) => c >= 'a' && c <= 'z';
    public static bool IsAsciiLetterUpper(char c) => c >= 'A' && c <= 'Z';
    [Inline] public static bool IsAsciiLetter(char c) => IsAsciiLetterLower((char)(c | 0x20));
    public static bool IsAsciiLetterOrDigit(char c) => IsAsciiLetter(c) || IsAsciiDigit(c);
    public static bool IsAsciiHexDigitLower(char c) => IsAsciiDigit(c) || (c >= 'a' && c <= 'f');
    public static bool IsAsciiHexDigitUpper(char c) => IsAsciiDigit(c) || (c >= 'A' && c <= 'F');
    public static bool IsAsciiHexDigit(char c) => IsAsciiHexDigitLower(c) || IsAsciiHexDigitUpper(c);

    public static bool IsControl(char c) => c < 0x20 || (c >= 0x7F && c <= 0x9F);
    [Inline] public static bool IsSurrogate(char c) => (c & 0xF800) == 0xD800;
    [Inline] public static bool IsHighSurrogate(char c) => (c & 0xFC00) == 0xD800;
    [Inline] public static bool IsLowSurrogate(char c) => (c & 0xFC00) == 0xDC00;

    public static bool IsDigit(char c) => IsAscii(c) ? IsAsciiDigit(c) : InRuns(CharRuns.Digit, c);
    public static bool IsLetter(char c) => IsAscii(c) ? IsAsciiLetter(c) : InRuns(CharRuns.Letter, c);
    public static bool IsUpper(char c) => IsAscii(c) ? IsAsciiLetterUpper(c) : InRuns(CharRuns.Upper, c);
    public static bool IsLower(char c) => IsAscii(c) ? IsAsciiLetterLower(c) : InRuns(CharRuns.Lower, c);
    public static bool IsLetterOrDigit(char c) => IsLetter(c) || IsDigit(c);
    public static bool IsWhiteSpace(char c) =>
        IsAscii(c) ? c == ' ' || (c >= '\t' && c <= '\r') : InRuns(CharRuns.WhiteSpace, c);
    [Inline] public static bool IsNumber(char c) => InRuns(CharRuns.Number, c);
    [Inline] public static bool IsPunctuation(char c) => InRuns(CharRuns.Punctuation, c);
    [Inline] public static bool IsSeparator(char c) => InRuns(CharRuns.Separator, c);
    [Inline] public static bool IsSymbol(char c) => InRuns(CharRuns.Symbol, c);

    public static char ToUpperInvariant(char c) =>
        IsAscii(c) ? (char)(IsAsciiLetterLower(c) ? c - 32 : c) : ShiftByRuns(CharRuns.ToUpperInvariant, c);
    public static char ToLowerInvariant(char c) =>
        IsAscii(c) ? (char)(IsAsciiLetterUpper(c) ? c + 32 : c) : ShiftByRuns(CharRuns.ToLowerInvariant, c);
    [Inline] public static char ToUpper(char c) => ToUpperInvariant(c);
    [Inline] public static char ToLower(char c) => ToLowerInvariant(c);

    [Inline] public int CompareTo(char value) => this - value;
    [Inline] public bool Equals(char obj) => this == obj;

    [Inline] static bool InRuns(ushort[,] runs, char c) => FindRun(runs, c) >= 0;

    // The fourth column is what to add, modulo 2^16.
    static char ShiftByRuns(ushort[,] runs, char c)
    {
        int run = FindRun(runs, c);
        return run < 0 ? c : (char)(c + runs[run, 3]);
    }

    // The row that holds the character, or -1. A row begins with its first and last characters and its step, 1 or 2.
    static int FindRun(ushort[,] runs, char c)
    {
        int low = 0, high = runs.GetLength(0) - 1;
        while (low <= high)
        {
            int middle = (low + high) >> 1;
            if (c < runs[middle, 0])
                high = middle - 1;
            else if (c > runs[middle, 1])
                low = middle + 1;
            else
                return ((c - runs[middle, 0]) & (runs[middle, 2] - 1)) == 0 ? middle : -1;
        }
        return -1;
    }
}
