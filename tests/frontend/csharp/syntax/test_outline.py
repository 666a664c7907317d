import pytest

from tests.frontend.csharp.syntax.trees import body, members, outline, refusal, shape

KERNEL = "[Cudafy] public static void Kernel(int[] a) { a[0] = 1; }"

MODERN = '''
#!/usr/bin/env dotnet
#:package Some@1.0
#nullable enable
extern alias Old;
global using static System.Math;
using Pair = (int A, int B);
using unsafe Pointer = int*;
[assembly: Title("}")]
using var file = Open($"{(a ? "}" : $@"{{{b}"):x}");
if (args is [var first, ..]) { Console.WriteLine('{'); } else Run(() => { });
record = 1;
static int Local(int x) => x switch { _ => 0 };
namespace A.B;
public sealed record Person(string Name) : Being(Name), IThing<int> { public required int Age { get; init; } = 3; }
file readonly record struct Point<[A] T>(T X) where T : struct, allows ref struct;
public ref partial struct Buffer { ref readonly int first; fixed float values[2 * 4], more[1]; }
delegate ref T Maker<in U, out T>(U u) where T : new();
interface IShape { static abstract int operator +(IShape a, IShape b); int Area => 0; }
enum Level : byte { [Old] Low = 1 << 2, High, }
static class Host
{
    const string Json = $$"""
        { "a": {{ new[] { 1 }.Length }} }
        #if
        """;
    static Dictionary<int, (int, int)> map = new Dictionary<int, (int, int)> { [1] = (2, 3) }, other;
    event EventHandler Changed { add { } remove { } }
    event Action A, B = null;
    ~Host() { }
    static Host() => Run();
    delegate* unmanaged[Cdecl]<int, void> callback;
    int IShape<List<int>>.Area { get => field; private set { } }
    int IList.this[int i] => i;
    void global::System.IDisposable.Dispose() { }
    async Task<int?> Wait<T>() where T : class => await Task.Run(async () => { return 1; });
    public static Host operator >>>(Host a, int b) => a;
    public static Host operator checked -(Host a) => a;
    public void operator +=(int b) { }
    public static explicit operator int(Host a) => 0;
    partial void Hook();
    extension<T>(T[] items) where T : struct { public int Size => items.Length; }
    extension(string text) { }
    [method: Cudafy.CudafyAttribute(eCudafyType.Global), Other] static void Kernel() { }
}
'''


def test_host_code_of_any_version_is_outlined():
    unit = outline(MODERN)
    assert shape(unit.root.usings) == (
        "[Using(NamedType(System Math) True True)"
        " Using(TupleType([int int] [A B]) Pair) Using(PointerType(int) Pointer)]"
    )
    (namespace,) = unit.root.members
    assert namespace.names == ["A", "B"]
    assert {f"{type.kind} {type.name}": [member.name for member in type.members] for type in namespace.members} == {
        "class Person": ["Age"],
        "struct Point": [],
        "struct Buffer": ["first", "values", "more"],
        "delegate Maker": ["Invoke"],
        "interface IShape": ["operator +", "Area"],
        "enum Level": ["Low", "High"],
        "class Host": [
            *["Json", "map", "other", ".ctor", "callback", "IShape.Area", "IList.this[]"],
            *["global::.System.IDisposable.Dispose", "Wait", "operator >>>", "operator checked -", "operator +="],
            *["operator explicit", "Hook", "Kernel"],
        ],
    }
    assert unit.errors == [] and not any(type.skipped for type in namespace.members)
    assert [attribute.name for attribute in namespace.members[-1].members[-1].attributes] == [
        "CudafyAttribute",
        "Other",
    ]
    assert namespace.members[2].members[1].buffer_size.span.text == "2 * 4"


@pytest.mark.parametrize(
    "broken",
    [
        "int x = 5",
        "int x",
        "void F(int x { }",
        "void F() { int x = (1 +; ] }",
        'void F() { x = "open;\n }',
        'void F() { x = $"{ (a}";\n }',
        "void F() { x = 'a;\n }",
        "int P { got; }",
        "public public ) ` \0 garbage",
        "[Obsolete(] void F() { }",
        "class { }",
    ],
)
def test_an_error_in_host_code_costs_no_kernel(broken):
    unit = outline(f"class K {{\n{broken}\n{KERNEL}\n}}")
    assert unit.errors == []
    assert unit.root.members[0].members[-1].name == "Kernel"


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("class K {\n[Cudafy] static void F(int a { }\n}", "E0104", 2),
        ("class K {\n[Cudafy] static F() { }\n}", "E0101", 2),
        ("[Cudafy] struct S {\nint x\nint y; }", "E0101", 2),
        ("class K { void F() {\n[Cudafy] void G() { } } }", "E0108", 2),
        ("class K { }\n[Cudafy] static void G() { }", "E0108", 2),
        (f"clas K {{\n{KERNEL} }}", "E0108", 2),
        ("class K { [Cudafy] void F() {\n# a = 1;\n} }", "E0105", 2),
        (f"class K {{\n#error Not yet\n{KERNEL} }}", "E0106", 2),
    ],
)
def test_device_code_is_never_lost_in_silence(text, code, line):
    errors = outline(f"{text}\nclass Good {{ {KERNEL} }}").errors
    assert [(error.code, error.line) for error in errors] == [(code, line)]


def test_a_type_remembers_the_members_that_were_dropped():
    (struct,) = outline("struct S { int x\npublic int y; }").root.members
    assert [member.name for member in struct.members] == ["y"]
    assert [error.message for error in struct.skipped] == ["expected `;` after `x`, found `public`"]


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        ("class K\n{\n  void F()\n  {\n    if (a) {\n  }\n}", "this `{` is not closed", 5),
        ("class K\n{\n  void F()\n  {\n    if (a)\n    }\n  }\n}", "this `}` closes nothing", 6),
        ("class K {\n/* open }", "this comment is not closed", 2),
        ('class K {\nstring s = @"open; }', "this string is not closed", 2),
        ("\n#if A\nclass K { }", "this `#if` is not closed", 2),
        ("\n#endif", "this `#endif` has no `#if`", 2),
        ("#if A\n#else\n#elif B\n#endif", "`#elif` cannot follow `#else`", 3),
        ("#if A &\n#endif", "this is not a valid condition", 1),
        ("#ifdef A\n#endif", "C# has no `#ifdef`", 1),
    ],
)
def test_a_file_with_no_outline(text, message, line):
    diagnostic = refusal(outline, text)
    assert (diagnostic.message, diagnostic.line) == (message, line)


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("A", True),
        ("B", False),
        ("!B && A // B", True),
        ("A || B && B", True),
        ("(A || B) && B", False),
        ("B == false", True),
        ("A != true", False),
        ("a", False),
    ],
)
def test_conditions(condition, holds):
    assert shape(body(f"x =\n#if {condition}\n1\n#else\n2\n#endif\n;", "A")) == f"{{Assignment(x {2 - holds})}}"


def test_directives_cut_anywhere():
    text = """
      #if A
        [Cudafy]
        #if B
          " /* { not even C#
        #elif A
          [Second]
        #else
          [Third]
        #endif
      #elif A
        [Fourth]
      #endif
      #region It's a "region {
      #if A
        void F(int a) {
      #else
        void F(long a) {
      #endif
      #endregion
      /*
      #endif
      */ }
    """
    (method,) = members(text, "A")
    assert ([attribute.name for attribute in method.attributes], method.parameters.span.text) == (
        ["Cudafy", "Second"],
        "(int a)",
    )


def test_a_file_defines_its_own_symbols():
    assert outline("#define A\n#undef B\n#if B\n#define C\n#endif", "B", "D").symbols == {"A", "D"}
