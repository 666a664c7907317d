import pytest

from tests.frontend.csharp.syntax.trees import body, expression, outline, refusal
from translator.frontend.csharp.syntax.limits import MAX_NESTING
from translator.ir.depth import MAX_TREE_DEPTH

TOO_MANY = 5_000


def test_generated_code_is_within_the_limits():
    assert expression(" + ".join(["a[1]"] * 2_000)).op == "+"
    assert len(expression(f"new[] {{ {'-1, ' * 5_000} }}").initializer.items) == 5_000
    assert len(expression(f"new[] {{ {'a < b, ' * 100} }}").initializer.items) == 100
    assert len(body("if (a) b(); // c\n else " * 1_000 + ";").statements) == 1
    assert expression("(" * (MAX_NESTING - 1) + "a" + ")" * (MAX_NESTING - 1)).inner


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (expression, "(" * TOO_MANY + "a" + ")" * TOO_MANY),
        (expression, '$"{' * TOO_MANY + "a" + '}"' * TOO_MANY),
        (expression, "a+" * MAX_TREE_DEPTH + "a"),
        (expression, "!" * MAX_TREE_DEPTH + "a"),
        (expression, "9" * TOO_MANY),
        (body, "{" * TOO_MANY + "}" * TOO_MANY),
        (body, "A<" * TOO_MANY + "int" + ">" * TOO_MANY + " a;"),
        (body, "int" + "[]" * TOO_MANY + " a;"),
        (outline, "#if " + "(" * TOO_MANY),
    ],
    ids=["parentheses", "strings", "sum", "negations", "digits", "blocks", "generics", "arrays", "condition"],
)
def test_past_a_limit_the_refusal_says_so(parse, text):
    assert refusal(parse, text).code == "E0107"


@pytest.mark.parametrize("opening", ["class K {", "namespace N {"])
def test_a_kernel_under_too_many_declarations_is_reported(opening):
    (error,) = outline(opening * 300 + "class K { [Cudafy] void F() { } }" + "}" * 300).errors
    assert error.code == "E0107"
