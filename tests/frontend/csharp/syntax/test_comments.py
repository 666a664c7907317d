import pytest

from tests.frontend.csharp.syntax.trees import body, members, outline, shape

BODIES = {
    "\n// one\n//   two\na(); // three\n\n\n/* four */ b();\n// five\n": (
        "{#one\n  two; Invocation(a); <#three; BlankLine(); #four; Invocation(b); #five}"
    ),
    "a(); // one\n// two\nb();": "{Invocation(a); <#one; #two; Invocation(b)}",
    "x = a + // one\n\n b /* two */;": "{#one; #two; Assignment(x (a + b))}",
    "if (a /* one */ && b) // two\n{ c(); } // three\nelse // four\n d(); // five\n": (
        "{#one; If((a && b) {#two; Invocation(c)} {#three; #four; Invocation(d); <#five})}"
    ),
    "if (a) b(); // one\n// two\nelse if (c) d();": "{If(a {Invocation(b); <#one} {If(c {#two; Invocation(d)})})}",
    "for (;;) // one\n{ a(); } // two\n": "{For({#one; Invocation(a)}); <#two}",
    "do { } // one\nwhile (a);": "{DoWhile({} a); #one}",
    "switch (a) {\n// one\ncase 1: // two\nbreak; // three\ndefault: break;\n// four\n}": (
        "{Switch(a [SwitchSection([SwitchLabel(ComparisonPattern(== 1))] [#one; #two; Break(); <#three])"
        " SwitchSection([SwitchLabel()] [Break(); #four])])}"
    ).replace("; ", " "),
    "/*\n * one\n *   two\n */\n": "{#one\n  two}",
    "// C:\\dir\\\na();": "{#C:\\dir\\; Invocation(a)}",
    "a();\n#if X\n// gone\nb();\n#endif\nc();": "{Invocation(a); Invocation(c)}",
    'a("// no comment");': "{Invocation(a [StringLiteral(// no comment)])}",
}


@pytest.mark.parametrize("text", BODIES)
def test_comments_in_a_body(text):
    assert shape(body(text)) == BODIES[text]


def test_documentation_is_reduced_to_its_text():
    (method,) = members(
        """
        /// <summary>
        /// Scales <paramref name="a"/> if i &lt; n, as <see cref="M:List"/> and List<int> do.
        /// </summary>
        /// <param name="a">The <c>values</c>.</param>
        /// <param name="n"></param>
        /// <returns>Their sum.</returns>
        [Cudafy] int F(int[] a, int n) { /* inside */ }
        """
    )
    assert method.comment == "Scales a if i < n, as List and List<int> do.\na: The values.\nReturns: Their sum."


def test_each_comment_goes_to_its_own_declaration():
    declarations = members(
        """
        int a; // of a
        // of b
        int b;
        // int gone;

        // apart

        // of F
        [A] // on the attribute
        void F(int x /* of x */) // before the brace
        { }
        enum E { One, // of One
                 Two }
        """
    )
    comments = [member.comment for member in declarations + declarations[-1].members]
    assert comments == ["of a", "of b", "apart\n\nof F\non the attribute\nof x\nbefore the brace", "", "of One", ""]


@pytest.mark.parametrize(
    ("text", "of_file", "of_class"),
    [
        ("// head\nusing A;\n// about\nclass K { }", "head", "about"),
        ("// head\n\n// about\nclass K { }", "head", "about"),
        ("// about\nclass K { }", "", "about"),
    ],
)
def test_the_head_of_a_file(text, of_file, of_class):
    unit = outline(text)
    assert (unit.comment, unit.root.members[0].comment) == (of_file, of_class)
