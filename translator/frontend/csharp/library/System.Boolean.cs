namespace System;

public struct Boolean
{
    [Inline] public int CompareTo(bool value) => (this ? 1 : 0) - (value ? 1 : 0);
    [Inline] public bool Equals(bool obj) => this == obj;
}
