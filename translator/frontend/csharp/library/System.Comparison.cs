namespace System;

public delegate int Comparison<T>(T x, T y);
