"""Which methods are kernels, and what host code may stand beside them."""

import numpy as np
import pytest

from translator import TranslationError


@pytest.mark.parametrize(
    ("source", "kernels"),
    [
        ("using Gpu = Cudafy.CudafyAttribute; class K { [Gpu] static void A(int[] a) { } }", ["A"]),
        ("class K { [Cudafy] static void A(int[] a) { B(a); } [Cudafy] static void B(int[] a) { } }", ["A", "B"]),
        ("class K { [Cudafy] static void A(int[] a) { B(ref a[0]); } [Cudafy] static void B(ref int x) { } }", ["A"]),
        ("class K { [Cudafy] static void A() { } [Cudafy(eCudafyType.Device)] static void B() { } }", ["A"]),
        (
            """class K {
                static float Fit(float v) => v;
                static T Fit<T>(List<T> v) => v[0];
                static Bitmap Fit(Bitmap v) => v;
                [Cudafy] static void A(float[] a) { a[0] = Fit(1f); }
            }""",
            ["A"],
        ),
    ],
)
def test_kernels_found(translate_source, source, kernels):
    assert list(translate_source(source).kernels) == kernels


@pytest.mark.parametrize(
    ("members", "code"),
    [
        ("[Cudafy] static int F() { return 0; } static string F_formatter(eLanguage l, string[] a) => null;", "W0302"),
        ("[Cudafy] static int Count = Environment.ProcessorCount; static int F() => Count;", "W0301"),
    ],
)
def test_what_only_the_host_could_do_is_a_warning(translate_source, members, code):
    translation = translate_source(f"class K {{ {members} [Cudafy] static void A(int[] a) {{ a[0] = F(); }} }}")
    assert [diagnostic.code for diagnostic in translation.diagnostics] == [code]


@pytest.mark.parametrize(
    ("members", "use", "codes"),
    [
        ("int P => field;", ".P", ["W0305"]),
        ("int P { get { return field; } }", ".P", ["W0305"]),
        ("int P => @field + this.field;", ".P", []),
        ("int this[int i] => field;", "[0]", []),
        ("int F() => field;", ".F()", []),
    ],
)
def test_a_member_that_csharp_14_hides_behind_a_keyword_is_a_warning(translate_source, members, use, codes):
    kernel = f"class K {{ [Cudafy] static void A(int[] a) {{ a[0] = new S(){use}; }} }}"
    translation = translate_source(f"struct S {{ int field; public {members} }} {kernel}")
    assert [diagnostic.code for diagnostic in translation.diagnostics] == codes


@pytest.mark.parametrize(
    ("types", "words"),
    [
        ("struct S { public int P { get => field; set => field = value; } }", "the keyword `field` is not supported"),
        ("struct S { public int P; } struct S { public int Q; }", "`S` is declared more than once in"),
    ],
)
def test_a_refused_declaration_names_its_cause(translate_source, types, words):
    with pytest.raises(TranslationError, match=words):
        translate_source(types + " class K { [Cudafy] static void A(int[] a) { a[0] = new S().P; } }")


def test_a_lambda_reads_as_a_plain_function(translate_source):
    cuda = translate_source("""using System; using Cudafy; class K {
        static void Each(int count, Action<int> visit) { for (int i = 0; i < count; i++) visit(i); }
        [Cudafy] static void F(float[] a, float k) => Each(a.Length, i => a[i] *= k);
    }""").cuda
    for text in ("void visit(int i, float* a, float k)", "        visit(i, a, k);", "    Each_visit(aLen0, a, k);"):
        assert text in cuda


@pytest.mark.parametrize(
    ("head", "value"),
    [
        ("using Mine; namespace Mine { struct Quaternion { public const int Zero = 7; } }", "Quaternion.Zero"),
        ("using static Mine; static class Mine { public static int Action(int x) => x; }", "Action(7)"),
    ],
)
def test_a_program_keeps_its_own_names_for_dotnets_newer_types(load_source, head, value):
    values = np.zeros(1, np.int32)
    kernel = f"class K {{ [Cudafy] static void F(int[] a) => a[0] = {value}; }}"
    source = f"using System; using System.Numerics; {head} {kernel}"
    load_source(source, "reference").F[1, 1](values)
    assert values[0] == 7
