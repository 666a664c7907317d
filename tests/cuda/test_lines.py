"""Where long statements break."""

import re

import pytest

PARAMETERS = "GThread t, byte[,,] originalPicture, byte[,,] brightenedPicture, float[,] temperatures, int amount, int z"
STATEMENTS = [
    "brightenedPicture[y, x, z] = (byte)((originalPicture[y, x, z] + amount) % 200);",
    "temperatures[y, x] += (temperatures[y - 1, x] + temperatures[y + 1, x] + temperatures[y, x - 1]) / 3;",
    "if (originalPicture[y, x, z] > brightenedPicture[y, x, z] + originalPicture[x, y, z]) temperatures[y, x] = 0;",
    "temperatures[originalPicture[y, x, z], x] = Math.Max(originalPicture[y, x, z], brightenedPicture[y, x, z]);",
    'Console.WriteLine("{0} {1} (", originalPicture[y, x, z], brightenedPicture[y, x, z] + originalPicture[x, y, z]);',
]


def lines_of(translate_source, statement):
    body = f"int x = t.threadIdx.x, y = t.blockIdx.x; {statement}"
    source = f"using System; using Cudafy; class K {{ [Cudafy] static void Run({PARAMETERS}) {{ {body} }} }}"
    return re.search(r"int y = blockIdx.x;\n(.*?)\n}\n", translate_source(source).cuda, re.DOTALL)[1].splitlines()


@pytest.mark.parametrize("statement", STATEMENTS)
def test_no_index_is_torn(translate_source, statement):
    lines = lines_of(translate_source, statement)
    assert len(lines) > 1
    assert [line for line in lines if line.count("[") != line.count("]") or len(line) > 120] == []


def test_a_long_target_has_a_line_of_its_own(translate_source):
    lines = lines_of(translate_source, STATEMENTS[0])
    assert lines[0] == "    brightenedPicture[(y * brightenedPictureLen1 + x) * brightenedPictureLen2 + z] ="


@pytest.mark.parametrize("array", ["destinationMatrix", "theLongestNameThatAnArrayHas"])
def test_signatures_and_launches_fit(translate_source, array):
    kernel = f"CopiesOneValueIntoTheFirstCellOfAVolume(float[,,] {array}, float x) {{ {array}[0, 0, 0] = x; }}"
    cuda = translate_source(f"class K {{ [Cudafy.Cudafy] static void {kernel} }}").cuda
    assert f"void CopiesOneValueIntoTheFirstCellOfAVolume(\n    float* {array}, int {array}Len0," in cuda
    assert [line for line in cuda.split("\n") if len(line) > 120 or not line.isprintable()] == []


LONG = "(y * amount + originalPicture[y, x, z]) * amount + brightenedPicture[y, x, z] + originalPicture[x, y, z]"


@pytest.mark.parametrize(
    "statement",
    [
        f"temperatures[0, {LONG}] = 1;",
        f"temperatures[y, x] = Math.Abs(temperatures[0, {LONG}]);",
        f"if (temperatures[0, {LONG}] > 0 && x > 0) temperatures[y, x] = 0;",
        f"temperatures[0, {LONG}] = temperatures[0, {LONG}] / 2;",
        f"for (; x < 9; x++) temperatures[0, {LONG}] += x;",
    ],
)
def test_an_index_too_long_for_a_line_is_named_once(translate_source, statement):
    lines = lines_of(translate_source, statement)
    assert [line for line in lines if line.count("[") != line.count("]") or len(line) > 120] == []
    assert len(re.findall(r"int index\d* =", "".join(lines))) == 1


@pytest.mark.parametrize("update", ["a[{}]++", "--a[{}]", "a[{}] += n", "a[{}] <<= n", "s[{}].N *= 3", "j[{}][0]++"])
def test_an_update_repeats_only_a_short_index(translate_source, update):
    def cuda(index):
        kernel = f"static void Run(int[] a, S[] s, int[][] j, int n, int row) {{ {update.format(index)}; }}"
        return translate_source(f"struct S {{ public int N; }} class K {{ [Cudafy.Cudafy] {kernel} }}").cuda

    assert cuda("row * n + row / 77 + n / 3 + 1").count("row / 77") == 1
    assert cuda("row / 77").count("row / 77") == 2


def test_a_python_update_does_not_repeat_a_long_index(translate_source):
    source = """from numba import cuda
@cuda.jit("void(int32[:], int64[:], int32[:], int32)")
def run(narrow, wide, labels, classes):
    i = cuda.grid(1)
    narrow[labels[i] * classes + labels[i + 77]] += 1
    wide[labels[i] * classes + labels[i + 88]] += classes
"""
    cuda = translate_source(source, "kernels.py").cuda
    assert (cuda.count("77"), cuda.count("88")) == (1, 1)
