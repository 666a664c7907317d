import re
from xml.etree import ElementTree

import pytest

KERNELS = """
using Cudafy;
class Kernels
{
    const int Tile = 16;
    [Cudafy] static void Flat(GThread t, float[] a) { int i = t.get_global_id(0); if (i < a.Length) a[i] = 1; }
    [Cudafy] static void Image(GThread t, float[,] a) { a[t.get_global_id(1), t.get_global_id(0)] = 1; }
    [Cudafy] static void PerBlock(GThread t, float[] a) { a[t.blockIdx.x] = 1; }
    [Cudafy] static void OneBlock(GThread t, float[] a) { a[t.threadIdx.x] = 1; }
    [Cudafy] static void Serial(float[] a) { a[0] = 1; }
    [Cudafy] static void Tiled(GThread t, float[,] a)
    {
        int x = t.threadIdx.x;
        a[t.threadIdx.y + t.blockIdx.y * Tile, Tile * t.blockIdx.x + x] = 1;
    }
    [Cudafy] static void Shared(GThread t, float[] a)
    {
        float[] cache = t.AllocateShared<float>("cache", 129);
        int lane = t.threadIdx.x;
        cache[lane] = a[t.get_global_id(0)];
        a[t.get_global_id(0)] = cache[lane];
    }
}
"""


def texts_of(path):
    return ["".join(text.itertext()) for text in ElementTree.parse(path).iterfind(".//{*}text")]


def test_words_and_diagram_work_out_the_same_index(cs2cu, tmp_path):
    result = cs2cu("explain", "--grid", "4,2", "--block", "8,8", "-o", tmp_path / "launch.svg")
    assert result.exit_code == 0
    assert "warning" not in result.stdout
    for fact in ("kernel<<<dim3(4, 2), dim3(8, 8)>>>", "512 threads", "= 2 * 8 + 5 = 21", "lane 29 of warp 0"):
        assert fact in result.stdout
        assert fact in "\n".join(texts_of(tmp_path / "launch.svg"))


def test_the_manuals_diagram_is_current(cs2cu, tmp_path, golden, request):
    cs2cu("explain", "--grid", "4,2", "--block", "8,8", "-o", tmp_path / "launch.svg")
    golden((tmp_path / "launch.svg").read_text(encoding="utf-8"), request.config.rootpath / "docs/images/launch.svg")


def test_a_million_blocks_draw_no_more_than_a_hundred(cs2cu, tmp_path):
    for grid in ("10,10", "1000,1000"):
        cs2cu("explain", "--grid", grid, "--block", "256", "-o", tmp_path / f"{grid}.svg")
    few, many = texts_of(tmp_path / "10,10.svg"), texts_of(tmp_path / "1000,1000.svg")
    assert len(many) == len(few)
    assert many.count("999") == 2


@pytest.mark.parametrize(
    ("words", "warning"),
    [
        ("--grid 4 --block 100", "28 lanes of its last warp idle, which wastes 22%"),
        ("--grid 9000 --block 32", "cannot fill a multiprocessor"),
        ("--grid 8 --block 1024", "8 blocks can keep only"),
        ("--grid 4 --block 1,256", "only 1 wide"),
        ("--grid 9000000 --block 256", "overflows an int"),
        ("--grid 3 --block 256 --size 1000", "does not cover 1,000 elements"),
        ("--grid 2,8 --block 16,16 --size 40,40", "does not cover 40 x 40"),
        ("--grid 10 --block 256 --size 256", "90% of the threads"),
    ],
)
def test_wasteful_shapes_are_flagged(cs2cu, words, warning):
    result = cs2cu("explain", *words.split())
    assert result.exit_code == 0
    assert warning in result.stdout


@pytest.mark.parametrize(
    ("grid", "block", "cause"), [("1", "64,32", "2048 threads"), ("1,70000", "32", "grid.y"), ("0", "32", "grid.x")]
)
def test_an_impossible_shape_fails_and_keeps_the_old_diagram(cs2cu, tmp_path, grid, block, cause):
    (tmp_path / "launch.svg").write_text("old", encoding="utf-8")
    result = cs2cu("explain", "--grid", grid, "--block", block, "-o", tmp_path / "launch.svg")
    assert result.exit_code == 1
    assert "impossible" in result.stderr and cause in result.stderr
    assert (tmp_path / "launch.svg").read_text(encoding="utf-8") == "old"


@pytest.mark.parametrize("words", ["", "--grid 4", "--grid x --block 4", "--grid 1 --block 1 -o a.png", "a.cs"])
def test_wrong_usage(cs2cu, words):
    assert cs2cu("explain", *words.split()).exit_code == 2


@pytest.mark.parametrize(
    ("kernel", "size", "grid", "block"),
    [
        ("Flat", "1000", "4", "256"),
        ("Flat", "100,100", "40", "256"),
        ("Image", "1920,1080", "60,135", "32,8"),
        ("PerBlock", "1000", "1000", "1"),
        ("OneBlock", "700", "1", "700"),
        ("Serial", "1000", "1", "1"),
        ("Tiled", "100,50", "7,4", "16,16"),
        ("Shared", "1000", "8", "128"),
    ],
)
def test_a_launch_is_proposed_from_the_kernel(cs2cu, source_file, kernel, size, grid, block):
    result = cs2cu("explain", source_file(KERNELS), "--kernel", kernel, "--size", size)
    assert re.findall(r"--grid (\S+) --block (\S+)", result.stdout) == [(grid, block)]


def test_a_proposal_needs_one_kernel_and_a_size_for_each_axis(cs2cu, source_file):
    path = source_file(KERNELS)
    assert "Flat, Image" in cs2cu("explain", path, "--size", "9").stderr
    assert "X,Y" in cs2cu("explain", path, "--kernel", "Image", "--size", "9").stderr


def test_a_python_kernels_block_size_is_seen_through_its_widening(cs2cu, source_file):
    source = (
        "from numba import cuda\n@cuda.jit('f4[:],')\ndef k(a):\n    a[cuda.blockIdx.x * 64 + cuda.threadIdx.x] = 1"
    )
    assert "--grid 16 --block 64" in cs2cu("explain", source_file(source, "k.py"), "--size", "1000").stdout
