"""Which methods are kernels, and what host code may stand beside them."""

import pytest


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
