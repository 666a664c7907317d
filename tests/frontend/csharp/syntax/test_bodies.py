import pytest
from lark import Lark
from lark.lexer import Lexer

from tests.frontend.csharp.syntax.trees import body, expression, members, refusal, shape
from translator.frontend.csharp.syntax import nodes
from translator.frontend.csharp.syntax.bodies import START_RULES, parse_arguments, parse_expression, parse_parameters
from translator.support.parsers import grammar_text

EXPRESSIONS = {
    "a || b && c | d ^ e & f == g < h << i + j * k": (
        "(a || (b && (c | (d ^ (e & (f == (g < (h << (i + (j * k))))))))))"
    ),
    "a - b - c": "((a - b) - c)",
    "a ?? b ?? throw c": "(a ?? (b ?? Throw(c)))",
    "a ? b : c ? d : e = f": "Conditional(a b Conditional(c d Assignment(e f)))",
    "a >>>= b >> c >>> d >= e": "Assignment(>>> a (((b >> c) >>> d) >= e))",
    "a ? .5f : 1e-3": "Conditional(a .5f 1e-3)",
    "0xFE-1": "(0xFE - 1)",
    "a+++b": "(Postfix(++ a) + b)",
    "c ? x => x : (a, ref b) => { }": (
        "Conditional(c Lambda([Parameter(InferredType() x)] x)"
        " Lambda([Parameter(InferredType() a) Parameter(ref InferredType() b)] {}))"
    ),
    "F(static (int a) => a, delegate () { })": "Invocation(F [Lambda(True [Parameter(int a)] a) Lambda({})])",
    "a?.b?[0].c()": (
        "ConditionalAccess(a ConditionalAccess(MemberAccess(Present() b)"
        " Invocation(MemberAccess(ElementAccess(Present() [0]) c))))"
    ),
    "p->x": "MemberAccess(Unary(* p) x)",
    "a! * b": "(a * b)",
    "(int)-x": "Cast(int Unary(- x))",
    "(T)-x": "(Parenthesized(T) - x)",
    "(T)(x)": "Cast(T Parenthesized(x))",
    "(T)~x.y": "Cast(T Unary(~ MemberAccess(x y)))",
    "(T*)&x": "Cast(PointerType(T) Unary(& x))",
    "(a) * b": "(Parenthesized(a) * b)",
    "(a)[0]": "ElementAccess(Parenthesized(a) [0])",
    "(a)++ + 1": "(Postfix(++ Parenthesized(a)) + 1)",
    "(a) is 1": "Is(Parenthesized(a) ComparisonPattern(== 1))",
    "((int, long))t": "Cast(TupleType([int long] [None None]) t)",
    "(a) with { X = 1 }": "With(Parenthesized(a) Initializer([Assignment(X 1)]))",
    "F(G<A, B>(7))": "Invocation(F [Invocation(Identifier(G [A B]) [7])])",
    "F(G < A, B > 7)": "Invocation(F [(G < A) (B > 7)])",
    "(a < b, c > d)": "Tuple([(a < b) (c > d)])",
    "a < b >> c": "(a < (b >> c))",
    "P<Q<int>>.Zero": "MemberAccess(Identifier(P [NamedType(Q [int])]) Zero)",
    "global::A.B": "MemberAccess(MemberAccess(global:: A) B)",
    "int.MaxValue": "MemberAccess(Type(int) MaxValue)",
    "1.Twice()": "Invocation(MemberAccess(1 Twice))",
    "a[1..^2]": "ElementAccess(a [Range(1 Unary(^ 2))])",
    "F(ref a, out b, out var c, n: in d)": (
        "Invocation(F [Argument(a ref) Argument(b out) Argument(Declaration(var c) out) Argument(d n in)])"
    ),
    "new int[2, 3][]": "ArrayCreation(ArrayType(int 1) 2 [2 3])",
    "new int[][,] { a * b, c }": "ArrayCreation(ArrayType(int 2) 1 Initializer([(a * b) c]))",
    "new[,] { { 1 }, { 2 }, }": "ArrayCreation(2 Initializer([Initializer([1]) Initializer([2])]))",
    "stackalloc int[4]": "ArrayCreation(int 1 [4] True)",
    "new (int, int)[2]": "ArrayCreation(TupleType([int int] [None None]) 1 [2])",
    "new(a, b) * c": "(ObjectCreation([a b]) * c)",
    "new P<int> { X = { Y = 1 } }": (
        "ObjectCreation(NamedType(P [int]) Initializer([Assignment(X Initializer([Assignment(Y 1)]))]))"
    ),
    "x is (_, _) { }": (
        "Is(x BinaryPattern(and TuplePattern([VariablePattern(_) VariablePattern(_)]) PropertyPattern()))"
    ),
    "c ?[1] : []": "Conditional(c Initializer([1]) Initializer())",
    "default(int) + default": "(TypeOperator(default int) + Keyword(default))",
    "x is int ? a : b": "Conditional(Is(x VariablePattern(int _)) a b)",
    "x is 1 | y": "(Is(x ComparisonPattern(== 1)) | y)",
    "x is (1 + 2) * 3": "Is(x ComparisonPattern(== (Parenthesized((1 + 2)) * 3)))",
    "x is not (A or B) and >= 0": (
        "Is(x BinaryPattern(and NotPattern(BinaryPattern(or ComparisonPattern(== A) ComparisonPattern(== B)))"
        " ComparisonPattern(>= 0)))"
    ),
    "x is { A.B: var n }": "Is(x PropertyPattern([[A PropertyPattern([[B VariablePattern(var n)]])]]))",
    "x is var (a, _)": "Is(x TuplePattern([VariablePattern(var a) VariablePattern(var _)]))",
    "x switch { A | B when (c) => 1, (0, _) => 2, _ => y, } + 1": (
        "(Switch(x [SwitchArm(ComparisonPattern(== (A | B)) Parenthesized(c) 1)"
        " SwitchArm(TuplePattern([ComparisonPattern(== 0) VariablePattern(_)]) 2) SwitchArm(VariablePattern(_) y)])"
        " + 1)"
    ),
    "when + and * (not) - with - await - from - (int)or": (
        "(((((when + (and * Parenthesized(not))) - with) - await) - from) - Cast(int or))"
    ),
    r"@int + \u0061b + größe": "((int + ab) + größe)",
}

STATEMENTS = {
    "T* p = q, r;": "LocalDeclaration(PointerType(T) [Declarator(p q) Declarator(r)])",
    "A<B<int>> x;": "LocalDeclaration(NamedType(A [NamedType(B [int])]) [Declarator(x)])",
    "const int[] a = { 1 };": "LocalDeclaration(const ArrayType(int 1) [Declarator(a Initializer([1]))])",
    "ref readonly T r = ref a;": "LocalDeclaration(ref readonly T [Declarator(r Unary(ref a))])",
    "(int a, T b) t;": "LocalDeclaration(TupleType([int T] [a b]) [Declarator(t)])",
    "(int a, (T<int> b, c)) = t;": (
        "Assignment(Tuple([Declaration(int a) Tuple([Declaration(NamedType(T [int]) b) c])]) t)"
    ),
    "var (a, b) = t;": "Assignment(Tuple([Declaration(var a) Declaration(var b)]) t)",
    "(a, b) = (b * a, a);": "Assignment(Tuple([a b]) Tuple([(b * a) a]))",
    "(a[(b * c)], d) = t;": "Assignment(Tuple([ElementAccess(a [Parenthesized((b * c))]) d]) t)",
    "*(p + (a * b)) = 1;": "Assignment(Unary(* Parenthesized((p + Parenthesized((a * b))))) 1)",
    "x = c ? a : b * d;": "Assignment(x Conditional(c a (b * d)))",
    "if (a) if (b) x(); else ;": "If(a {If(b {Invocation(x)} {})})",
    "if (a) while (b) if (c) break; else continue;": "If(a {While(b {If(c {Break()} {Continue()})})})",
    "if (a) ++b;": "If(a {Unary(++ b)})",
    "if (a) (b) = 1;": "If(a {Assignment(Parenthesized(b) 1)})",
    "for (i = 0, j = 1; ; i++, j--) ;": "For([Assignment(i 0) Assignment(j 1)] [Postfix(++ i) Postfix(-- j)] {})",
    "foreach (ref T x in a) { }": "ForEach(ref Declaration(T x) a {})",
    "foreach (var (x, y) in a) { }": "ForEach(Tuple([Declaration(var x) Declaration(var y)]) a {})",
    "foreach ((int x, int y) in a) { }": "ForEach(Tuple([Declaration(int x) Declaration(int y)]) a {})",
    "do x(); while (a);": "DoWhile({Invocation(x)} a)",
    "a: b: goto a;;": "Label(a); Label(b); Goto(a)",
    "switch (a, b) { case (int)C: default: goto case 1; case var n when n > 1: goto default; }": (
        "Switch(Tuple([a b]) [SwitchSection([SwitchLabel(ComparisonPattern(== Cast(int C))) SwitchLabel()]"
        " [GotoCase(1)])"
        " SwitchSection([SwitchLabel(VariablePattern(var n) (n > 1))] [GotoCase()])])"
    ),
    "unsafe { fixed (int* p = a) { } }": (
        "KeywordBlock(unsafe {Fixed(LocalDeclaration(PointerType(int) [Declarator(p a)]) {})})"
    ),
    "[Pure] static T F<T>(in T x, int n = 2) where T : struct => x;": (
        "LocalFunction(static T F [T] [Parameter(in T x) Parameter(int n 2)] x"
        " [Attribute(Pure)] [Constraint(T struct)])"
    ),
    "yield = scoped; async(1);": "Assignment(yield scoped); Invocation(async [1])",
}

UNSUPPORTED = {
    "F((int a, int b = 1) => G<int, int>(a), 2);": "this form of lambda",
    "f = async () => { await x; };": "this form of lambda",
    "f = delegate { return a; };": "this form of anonymous `delegate`",
    "q = from int x in a orderby x, -x select new { x };": "a query",
    "x = y as int?;": "`as`",
    "x = y as T ? a : b;": "`as`",
    "await F();": "`await`",
    "x = new { A = 1, b.C };": "an anonymous type",
    "x = [..a ?? b, 1];": "a spread element",
    "x = a is [1, .., var z];": "a list pattern",
    'x = "a"u8;': "a `u8` string",
    "try { } catch (E e) when (e.X) { } catch { } finally { }": "try",
    "if (a) lock (b) c(); else d();": "lock",
    "using (var f = F()) { }": "using",
    "using var f = F();": "using",
    "yield return 1;": "yield",
    "await foreach (var x in y) { }": "await",
}

LITERALS = {
    r"'\''": 39,
    r"'\x41'": 65,
    r"'\uD800'": 0xD800,
    "'é'": 0xE9,
    r'"a\"\\\n\0\e\U0001F600\uD83D\uDE00 // {"': 'a"\\\n\0\x1b😀😀 // {',
    '@"C:\\a""b\n#if"': 'C:\\a"b\n#if',
    '""': "",
    '"""a"b\\"""': 'a"b\\',
    '""""\n    a"""\n\n     b\n    """"': 'a"""\n\n b',
}

ERRORS = {
    "x = 1\ny = 2;": ("E0101", "expected `;` after `1`", 1),
    "int x = 1 y;": ("E0101", "expected `;` after `1`, found `y`", 1),
    "x = (a + b;": ("E0101", "expected `)` after `b`, found `;`", 1),
    "x = a[1);": ("E0101", "expected `]` after `1`, found `)`", 1),
    "x = a +\n;": ("E0101", "expected an expression after `+`, found `;`", 2),
    "x = a > > b;": ("E0101", "expected an expression after `>`, found `>`", 1),
    "x = a ? b;": ("E0101", "expected `:` after `b`, found `;`", 1),
    "a ! = b;": ("E0101", "`=` cannot follow `!`", 1),
    "if a { }": ("E0101", "expected `(` after `if`, found `a`", 1),
    "if (a); { } else { }": ("E0101", "expected a statement after `}`, found `else`", 1),
    "int out = 1;": ("E0101", "expected a name after `int`, found `out`", 1),
    "if (a)\nint b = 1;": ("E0101", "a declaration cannot be the whole body of a statement", 2),
    "static int b = 1;": ("E0101", "a local variable cannot be `static`", 1),
    "switch (a) { b(); }": ("E0101", "expected `case` or `default` before this statement", 1),
    "x = new int[2][3];": ("E0101", "only the first brackets of a new array take sizes", 1),
    "x = a \u2212 b;": ("E0102", "the character `\u2212` (U+2212) has no meaning here", 1),
    "x = 1.5L;": ("E0103", "`1.5L` is not a number", 1),
    "x = 0x;": ("E0103", "`0x` is not a number", 1),
    "x = 'ab';": ("E0103", "a character literal holds exactly one UTF-16 character", 1),
    'x = "C:\\dir";': ("E0103", "`\\d` is not an escape", 1),
    'x = "abc;\n': ("E0104", "this string is not closed", 1),
}


def test_the_grammar_has_no_conflicts():
    class NoLexer(Lexer):
        def __init__(self, configuration): ...
        def lex(self, text): ...

    assert Lark(grammar_text("csharp"), strict=True, lexer=NoLexer, parser="lalr", start=START_RULES).rules


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_expression(text):
    tree = expression(text)
    assert shape(tree) == EXPRESSIONS[text]
    assert tree.span.text == text


@pytest.mark.parametrize("text", STATEMENTS)
def test_statement(text):
    assert shape(body(text)) == f"{{{STATEMENTS[text]}}}"


@pytest.mark.parametrize("text", UNSUPPORTED)
def test_what_no_gpu_runs_is_named_and_parsing_goes_on(text):
    tree = body(f"{text} return;")
    assert f"Unsupported({UNSUPPORTED[text]})" in shape(tree).replace("UnsupportedStatement", "Unsupported")
    assert isinstance(tree.statements[-1], nodes.Return)


@pytest.mark.parametrize("text", LITERALS)
def test_literal(text):
    assert expression(text).value == LITERALS[text]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            r'$"{{{a,-3:F2}}}\t{(b ? "}" : c)}"',
            "[{ Interpolation(a Unary(- 3) F2) }\t Interpolation(Parenthesized(Conditional(b StringLiteral(}) c)))]",
        ),
        ('@$"\\""{$"{a}"}"', '[\\" Interpolation(InterpolatedString([Interpolation(a)]))]'),
        ('$$"""\n  {a} {{{b}}}\n  """', "[{a} { Interpolation(b) }]"),
    ],
)
def test_interpolated_string(text, parts):
    assert shape(expression(text).parts) == parts


@pytest.mark.parametrize("text", ERRORS)
def test_error(text):
    diagnostic = refusal(body, text)
    assert (diagnostic.code, diagnostic.message, diagnostic.line) == ERRORS[text]


def test_the_parts_of_declarations():
    constructor, table, indexer = members(
        "[A(1, Pack = 2)] K([In] ref int a, params long[] b) : this(a, n: 2) { } int[] t = { 1 }; int this[int i] => i;"
    )
    assert shape(parse_arguments(constructor.attributes[0].arguments)) == "[1 Assignment(Pack 2)]"
    assert shape(parse_arguments(constructor.chained)) == "[a Argument(2 n)]"
    assert (
        shape(parse_parameters(constructor.parameters))
        == "[Parameter(ref int a [Attribute(In)]) Parameter(params ArrayType(long 1) b)]"
    )
    assert shape(parse_expression(table.value)) == "Initializer([1])"
    assert shape(parse_parameters(indexer.parameters)) == "[Parameter(int i)]"
