namespace System;

public delegate bool Predicate<T>(T obj);
