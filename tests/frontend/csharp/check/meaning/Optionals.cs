using System;
using System.Numerics;
using Cudafy;

public enum Side : byte { Left = 1, Right = 2 }
public record struct Hit(float Distance, int? Face);

public struct Metres(float value)
{
    public float Value = value;
    public static implicit operator Metres(float value) => new(value);
    public static explicit operator int(Metres length) => (int)length.Value;
    public static Metres operator ++(Metres length) => new(length.Value + 1);
    public static bool operator <(Metres a, Metres b) => a.Value < b.Value;
    public static bool operator >(Metres a, Metres b) => a.Value > b.Value;
}

public class Link { public Link Next; public int[] Items; public int? Mark; public int Visits; public void Visit(int by) => Visits += by; }
public interface IEmpty { T? Nothing<T>() where T : struct; }
public struct Clicks : IEmpty { public int Count; public int Click() => ++Count; T? IEmpty.Nothing<T>() => default; }

public static class OptionalKernels
{
    static readonly int?[] Table = { 1, null, 3 };

    static double Shown(double? value) => value ?? -99;
    static double Shown(bool? value) => value switch { true => 1, false => 0, null => -99 };
    static int? Find(int[] items, int wanted)
    {
        for (int i = 0; i < items.Length; i++)
            if (items[i] == wanted)
                return i;
        return null;
    }

    [Cudafy]
    public static void OptionalOperators(double[] o, int one)
    {
        var r = new Recorder(o);
        int? some = one + 2, none = null;
        r.Add(Shown(some + 1)); r.Add(Shown(none * some)); r.Add(Shown(1.5f / some)); r.Add(Shown(-some));
        r.Add(Shown(some << 33)); r.Add(Shown(~none)); r.Add(Shown(none / (one - 1))); r.Add(Shown(some + int.MaxValue));
        r.Add(some == 3); r.Add(none == 0); r.Add(none != 0); r.Add(none == none); r.Add(none != some);
        r.Add(none == (long?)0); r.Add(none <= none); r.Add(none < 1); r.Add(some >= 3L); r.Add(null != some);
        r.Add(none == default); r.Add(default(int?) == one); r.Add((double?)double.NaN * one != double.NaN);
        r.Add(Shown(some + (some = 10))); r.Add(Shown(none + one++)); r.Add(one);
        r.Add(Shown(some++)); r.Add(Shown(--some)); r.Add(Shown(++none));
        byte? small = 250;
        small += 10; r.Add(Shown(small));
        uint? unsigned = 1;
        r.Add(Shown(unsigned - 2));
        Side? side = Side.Left;
        r.Add(Shown((int?)(side | Side.Right))); r.Add(side == Side.Left);
        Vector2? point = new(1, 2);
        r.Add((point * 3 + point).Value.Y); r.Add(point == Vector2.One);
        Metres? length = 2f, missing = (float?)null;
        r.Add((++length).Value.Value); r.Add(length > missing); r.Add(length > 1f);
        r.Add(Shown((int?)length)); r.Add(Shown((int?)missing)); r.Add((int)length);
        bool?[] truths = { false, true, null };
        foreach (bool? a in truths)
            r.Add(Shown(a & truths[2]) + 10 * Shown(truths[2] | a) + 100 * Shown(!a ^ true) + Shown(a & true));
        bool[] absent = truths.Length > 3 ? new bool[1] : null;
        r.Add(Shown(absent?[0] & truths.Length > 3)); r.Add(Shown(truths.Length == 3 | absent?[0]));
    }

    static int Pick(int? value) => 1;
    static int Pick(uint? value) => 2;
    static int Pick(int value) => 3;
    static int Scale(int? by = 4, long? plus = null) => (int)(by * (plus ?? 2));
    static T? First<T>(T[] items) where T : struct => items.Length > 0 ? items[0] : null;
    static T? FirstOrDefault<T>(T[] items) => items.Length > 0 ? items[0] : default;
    static T Or<T>(T? value, T fallback) where T : struct => value ?? fallback;
    static int? Nothing<E>(E source) where E : IEmpty => source.Nothing<int>();
    static bool IsMissing<T>(T value) => value == null;
    static T Either<T>(T value, T other) => value ?? other;

    [Cudafy]
    public static void OptionalValues(double[] o, int one)
    {
        var r = new Recorder(o);
        int[] items = { 5, 7 }, empty = { };
        int? some = Find(items, 7), none = Find(items, 8);
        r.Add(some.HasValue); r.Add(some.Value); r.Add(none.GetValueOrDefault()); r.Add(none.GetValueOrDefault(4));
        r.Add(some.GetValueOrDefault(one++)); r.Add(some ?? one++); r.Add(none ?? none ?? one); r.Add(none ?? 0.5);
        r.Add((byte)(some + 300)); r.Add(Shown((byte?)(some + 300))); r.Add(some ?? throw new Exception());
        int? cached = new int?();
        r.Add(cached ??= 6); r.Add(cached ??= one++); r.Add(one);
        r.Add(Pick(some)); r.Add(Pick((byte?)1)); r.Add(Pick(1u)); r.Add(Pick((short)1));
        r.Add(Scale()); r.Add(Scale(plus: 3));
        r.Add(Shown(First(items))); r.Add(Shown(First(empty))); r.Add(Shown(FirstOrDefault(empty))); r.Add(Or(none, 8));
        r.Add(IsMissing(none)); r.Add(IsMissing(some)); r.Add(IsMissing(0)); r.Add(Shown(Either(none, some)));
        r.Add(Shown(Table[one - 1])); r.Add(Shown(Table[one]));
        r.Add(new Hit(1, null) == new Hit(1, none)); r.Add(new Hit(1, 0) == new Hit(1, none)); r.Add(some.Equals(none));
        (int, float?)? pair = (1, null);
        r.Add(Shown(pair.Value.Item2)); r.Add(pair.Value == (1, null));
        int? zero = new();
        r.Add(Shown(zero)); r.Add(Shown(Nothing(new Clicks())));
    }

    [Cudafy]
    public static void ConditionalAccess(double[] o, int one)
    {
        var r = new Recorder(o);
        Link last = new() { Items = new[] { 4, 5 }, Mark = 3 }, first = new() { Next = last }, none = null;
        r.Add(first?.Next?.Items?[one] ?? -1); r.Add(first?.Items?[one++] ?? -1); r.Add(none?.Next.Items.Length ?? -1);
        r.Add(Shown(first?.Next?.Mark)); r.Add(Shown(first?.Mark)); r.Add(none?.Next == null); r.Add(last?.Items?.Length > 1);
        none?.Visit(one++); first?.Next?.Visit(last?.Items[first?.Visits ?? 1] ?? 0); first?.Next?.Next?.Visit(one++);
        r.Add(last.Visits); r.Add(one);
        Clicks? clicks = new Clicks(), missing = null;
        r.Add(Shown(clicks?.Click())); r.Add(Shown(clicks?.Count)); r.Add(Shown(missing?.Click()));
        r.Add(Shown(Find(last.Items, 5)?.CompareTo(0))); r.Add((missing?.Count).GetValueOrDefault(6));
    }

    static int Grade(int? value) => value switch { null => -1, < 0 => 0, 1 or 2 => 1, > 5 and var big => big, _ => 2 };

    [Cudafy]
    public static void OptionalPatterns(double[] o, int one)
    {
        var r = new Recorder(o);
        int?[] values = { null, -one, 0, 2, 9 };
        foreach (int? value in values)
        {
            r.Add(Grade(value));
            r.Add(value is int plain ? plain : -7);
            r.Add((value is not null ? 1 : 0) + (value is not 0 ? 2 : 0) + (value is null or > 1 ? 4 : 0));
            r.Add(value is not { } held ? -7 : held);
            switch (value)
            {
                case 0: r.Add(10); break;
                case null: r.Add(11); break;
                case var other when other > 2: r.Add(Shown(other)); break;
                default: r.Add(12); break;
            }
        }
        Hit? hit = new Hit(2.5f, one);
        r.Add(hit is { Distance: > 2, Face: int face } ? face : -1); r.Add(hit is (_, null)); r.Add(hit is Hit { Face: 1 });
    }
}
