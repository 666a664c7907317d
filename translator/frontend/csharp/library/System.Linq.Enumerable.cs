namespace System.Linq;

// Extension methods on one-dimensional arrays. Those that make a new sequence are not supported.
public static class Enumerable
{
    public static int Sum(this int[] source) => Numbers.Narrow<int, long>(Total<long, int>(source));
    public static float Sum(this float[] source) => (float)Total<double, float>(source);
    public static double Sum(this double[] source) => Total<double, double>(source);

    public static long Sum(this long[] source)
    {
        long total = 0;
        for (int i = 0; i < source.Length; i++)
        {
            Faults.Unless(unchecked(total + source[i]) < total == source[i] < 0, "the sum overflows");
            total += source[i];
        }
        return total;
    }

    public static double Average(this int[] source) => Mean(Total<long, int>(source), source.Length);
    public static double Average(this long[] source) => Mean(Sum(source), source.Length);
    public static float Average(this float[] source) => (float)RealMean(source);
    public static double Average(this double[] source) => RealMean(source);

    public static T Min<T>(this T[] source)
    {
        T least = source[0];
        for (int i = 1; i < source.Length; i++)
            if (Numbers.IsBelow(source[i], least))
                least = source[i];
        return least;
    }

    public static T Max<T>(this T[] source)
    {
        T greatest = source[0];
        for (int i = 1; i < source.Length; i++)
            if (Numbers.IsBelow(greatest, source[i]))
                greatest = source[i];
        return greatest;
    }

    [Inline] public static bool Any<T>(this T[] source) => source.Length > 0;
    [Inline] public static int Count<T>(this T[] source) => source.Length;
    [Inline] public static T First<T>(this T[] source) => source[0];
    [Inline] public static T Last<T>(this T[] source) => source[source.Length - 1];
    [Inline] public static long LongCount<T>(this T[] source) => source.Length;
    [Inline] public static T FirstOrDefault<T>(this T[] source) => source.Length > 0 ? source[0] : default(T);
    [Inline] public static T LastOrDefault<T>(this T[] source) => source.Length > 0 ? Last(source) : default(T);
    [Inline] public static T ElementAt<T>(this T[] source, int index) => source[index];
    [Inline] public static bool Contains<T>(this T[] source, T value) => Array.IndexOf(source, value) >= 0;
    [Inline] public static bool SequenceEqual<T>(this T[] first, T[] second) => Elements.SequenceEqual(first, second);

    [Inline] public static int Sum<T>(this T[] source, Func<T, int> selector) => WholeTotal(source, selector);
    [Inline] public static long Sum<T>(this T[] source, Func<T, long> selector) => WholeTotal(source, selector);
    [Inline] public static float Sum<T>(this T[] source, Func<T, float> selector) => (float)RealTotal(source, selector);
    [Inline] public static double Sum<T>(this T[] source, Func<T, double> selector) => RealTotal(source, selector);

    [Inline] public static double Average<T>(this T[] source, Func<T, int> selector) =>
        Mean(WideTotal(source, selector), source.Length);
    [Inline] public static double Average<T>(this T[] source, Func<T, long> selector) =>
        Mean(WholeTotal(source, selector), source.Length);
    [Inline] public static float Average<T>(this T[] source, Func<T, float> selector) => (float)RealMean(source, selector);
    [Inline] public static double Average<T>(this T[] source, Func<T, double> selector) => RealMean(source, selector);

    public static T First<T>(this T[] source, Func<T, bool> predicate)
    {
        for (int i = 0; i < source.Length; i++)
        {
            T item = source[i];
            if (predicate(item))
                return item;
        }
        Faults.Unless(false, "no element matches");
        return default(T);
    }

    public static T FirstOrDefault<T>(this T[] source, Func<T, bool> predicate)
    {
        for (int i = 0; i < source.Length; i++)
        {
            T item = source[i];
            if (predicate(item))
                return item;
        }
        return default(T);
    }

    public static T Last<T>(this T[] source, Func<T, bool> predicate)
    {
        for (int i = source.Length - 1; i >= 0; i--)
        {
            T item = source[i];
            if (predicate(item))
                return item;
        }
        Faults.Unless(false, "no element matches");
        return default(T);
    }

    public static T LastOrDefault<T>(this T[] source, Func<T, bool> predicate)
    {
        for (int i = source.Length - 1; i >= 0; i--)
        {
            T item = source[i];
            if (predicate(item))
                return item;
        }
        return default(T);
    }

    public static R Min<T, R>(this T[] source, Func<T, R> selector)
    {
        R least = selector(source[0]);
        for (int i = 1; i < source.Length && !IsNaN(least); i++)
        {
            R value = selector(source[i]);
            if (Numbers.IsBelow(value, least))
                least = value;
        }
        return least;
    }

    public static R Max<T, R>(this T[] source, Func<T, R> selector)
    {
        R greatest = selector(source[0]);
        for (int i = 1; i < source.Length; i++)
        {
            R value = selector(source[i]);
            if (Numbers.IsBelow(greatest, value))
                greatest = value;
        }
        return greatest;
    }

    public static int Count<T>(this T[] source, Func<T, bool> predicate)
    {
        int count = 0;
        for (int i = 0; i < source.Length; i++)
            if (predicate(source[i]))
                count++;
        return count;
    }

    public static bool Any<T>(this T[] source, Func<T, bool> predicate)
    {
        for (int i = 0; i < source.Length; i++)
            if (predicate(source[i]))
                return true;
        return false;
    }

    public static bool All<T>(this T[] source, Func<T, bool> predicate)
    {
        for (int i = 0; i < source.Length; i++)
            if (!predicate(source[i]))
                return false;
        return true;
    }

    public static T Aggregate<T>(this T[] source, Func<T, T, T> func)
    {
        T result = source[0];
        for (int i = 1; i < source.Length; i++)
            result = func(result, source[i]);
        return result;
    }

    public static A Aggregate<T, A>(this T[] source, A seed, Func<A, T, A> func)
    {
        for (int i = 0; i < source.Length; i++)
            seed = func(seed, source[i]);
        return seed;
    }

    [Unavailable("it makes a new sequence; Array.Reverse reverses in place")]
    public static extern T[] Reverse<T>(this T[] source);
    [Unavailable("it allocates an array of unknown size; declare one of constant size, and use Array.Copy")]
    public static extern T[] ToArray<T>(this T[] source);

    static A Total<A, T>(T[] source)
    {
        A total = 0;
        for (int i = 0; i < source.Length; i++)
            total += source[i];
        return total;
    }

    static R WholeTotal<T, R>(T[] source, Func<T, R> selector)
    {
        R total = 0;
        for (int i = 0; i < source.Length; i++)
        {
            R value = selector(source[i]);
            Faults.Unless(unchecked(total + value) < total == value < 0, "the sum overflows");
            total += value;
        }
        return total;
    }

    static long WideTotal<T>(T[] source, Func<T, int> selector)
    {
        long total = 0;
        for (int i = 0; i < source.Length; i++)
            total += selector(source[i]);
        return total;
    }

    static double RealTotal<T, R>(T[] source, Func<T, R> selector)
    {
        double total = 0;
        for (int i = 0; i < source.Length; i++)
            total += selector(source[i]);
        return total;
    }

    [Inline] static bool IsNaN<T>(T value) => false;
    [Inline] static bool IsNaN(float value) => float.IsNaN(value);
    [Inline] static bool IsNaN(double value) => double.IsNaN(value);

    [Inline] static double RealMean<T>(T[] source) => Mean(Total<double, T>(source), source.Length);

    // The sum starts from the first value, which keeps the sign of a negative zero.
    static double RealMean<T, R>(T[] source, Func<T, R> selector)
    {
        double total = selector(source[0]);
        for (int i = 1; i < source.Length; i++)
            total += selector(source[i]);
        return total / source.Length;
    }

    static double Mean(double total, int count)
    {
        Faults.Unless(count > 0, "an empty array has no average");
        return total / count;
    }
}
