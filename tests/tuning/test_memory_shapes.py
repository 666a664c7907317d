"""Variants that only change how memory is reached. Each is forced, and must give the plain kernel's bits."""

from functools import partial

import numpy as np
import pytest

from tests.tuning.forcing import Forced, kind_of, translate_forced
from translator.ir.validate import validate
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.loading import backend_factory
from translator.tuning import Preferences

SOURCE = """using Cudafy; using Cudafy.Atomics;
[Cudafy] public struct Five { public float A, B, C, D, E; }
[Cudafy] public struct Rgb { public byte R, G, B; }
class K
{
    [Cudafy] static void Divide(GThread t, long[] o, int w, int spare, int h, int which)
    {
        int i = t.get_global_id(0), pitch = w + spare;
        if (i < h * pitch) o[i % pitch * h + i / pitch] = (i + spare * pitch) / pitch;
    }
    [Cudafy] static void DivideLong(GThread t, long[] o, int h, int which)
    {
        int i = t.get_global_id(0), y = i / 64, x = i % 64;
        if (i < h * 64) o[x * h + y] = ((long)y * 1000000000 * 64 + x) / 64;
    }
    [Cudafy] static void Peaks(GThread t, byte[,] levels, short[] steps, int[,] found, int which)
    {
        int x = t.get_global_id(0);
        if (x >= levels.GetLength(1)) return;
        int step = steps[x], sum = x, top = levels[0, x], at = 0;
        for (int k = 1; k < levels.GetLength(0); k++)
        {
            if (levels[k, x] != 7) sum += levels[k, x] / step;
            if (levels[k, x] > top) { top = levels[k, x]; at = k; }
        }
        found[0, x] = sum;
        found[1, x] = at;
    }
    [Cudafy] static void Split(GThread t, Rgb[] pixels, byte[] rgb, byte[] planes, int plane, int which)
    {
        int i = t.get_global_id(0);
        if (i >= pixels.Length) return;
        pixels[i] = new Rgb { R = pixels[i].B, G = (byte)i, B = pixels[i].R };
        for (int c = 0; c < 3; c++) planes[c * plane + i] = rgb[i * 3 + c];
    }
    [Cudafy] static void Update(GThread t, Five[] p, Five[] q, int n, int which)
    {
        int i = t.get_global_id(0);
        if (i >= n) return;
        p[i].A += q[i].A + q[i].B + q[i].E;
        if (p[i].B > 0) p[i].C = p[i].E;
    }
    [Cudafy] static void Fill(GThread t, Five[] p, Five[] q, int n, int which)
    {
        int i = t.get_global_id(0);
        if (i < n) p[i] = new Five { A = q[n - 1 - i].C, E = i };
    }
    [Cudafy] static void Count(GThread t, int[] keys, int[,] counts, int which)
    {
        int i = t.get_global_id(0);
        if (i < keys.Length) t.atomicAdd(ref counts[keys[i] & 1, keys[i] >> 1], i);
    }
    [Cudafy] static void Tint(GThread t, byte[] grey, byte[] rgb, float[] gains, int width, int pitch, int which)
    {
        int x = t.get_global_id(0), y = t.get_global_id(1);
        if (x >= width || y >= 9) return;
        float level = grey[y * width + x] * gains[x];
        for (int c = 0; c < 3; c++) rgb[y * pitch + x * 3 + c] += (byte)(level + y);
    }
    [Cudafy] static void Mirror(GThread t, short[,] from, double[,] to, int which)
    {
        int x = t.get_global_id(0), y = t.get_global_id(1), width = to.GetLength(1);
        if (x < width && y < to.GetLength(0)) to[y, width - 1 - x] = from[y, width - 1 - x] * 0.5 + x;
    }
    [Cudafy] static void Rotate(GThread t, short[,] from, double[,] to, int which)
    {
        int x = t.get_global_id(0), y = t.get_global_id(1), height = from.GetLength(0);
        if (x < from.GetLength(1) && y < height) to[x, height - 1 - y] = from[y, x];
    }
}"""


@pytest.fixture
def forced(source_file, compiled_backend):
    translation = translate_forced(source_file(SOURCE), lambda _: Preferences(), for_each_name=1)
    validate(translation.module)
    return Forced(
        translation, backend_factory("gpu") if compiled_backend == "gpu" else partial(CpuBackend, sanitize=True)
    )


def wrong_by_kind(forced, name, arguments, launch=(5, 64)):
    return {kind_of(variant): wrong for variant, wrong in forced.differences(name, launch, arguments)}


def test_each_way_of_reaching_memory_gives_the_plain_bits(forced):
    """One test, since the build takes most of the time."""
    check_structs_and_long_tables(forced)
    for width in (1, 6, 64, 253, 255, 256, 258):
        check_unaligned_and_reversed_rows(forced, width)
    for shape in ((2, 4), (150, 140), (150, 141)):
        check_narrow_columns(forced, shape)
    check_divisions(forced)


def check_divisions(forced):
    """A division is undone only for numbers that are not negative, and its quotient keeps its width."""
    for spare in (1, -1):
        wrong = wrong_by_kind(forced, "Divide", {"o": np.zeros(136, "i8"), "w": 16, "spare": spare, "h": 8})
        assert ("tiled_rows" in wrong) == (spare > 0) and not any(wrong.values()), spare
    wrong = wrong_by_kind(forced, "DivideLong", {"o": np.zeros(320, "i8"), "h": 5})
    assert "tiled_rows" in wrong and not any(wrong.values())


def check_narrow_columns(forced, shape):
    numbers = np.random.default_rng(shape)
    levels, steps = numbers.integers(0, 30, shape, dtype="u1"), numbers.integers(1, 5, shape[1], dtype="i2")
    wrong = wrong_by_kind(forced, "Peaks", {"levels": levels, "steps": steps, "found": np.zeros((2, shape[1]), "i4")})
    assert ("team_packed" in wrong) == (shape[1] % 4 == 0) and "team_tiled" in wrong and not any(wrong.values()), shape


def check_unaligned_and_reversed_rows(forced, width):
    numbers, launch = np.random.default_rng(width), ((9, 3), (32, 4))
    for padding in range(5):
        pitch = 3 * width + padding
        grey, rgb = (numbers.integers(0, 99, 9 * row, dtype="u1") for row in (width, pitch))
        arguments = {"grey": grey, "rgb": rgb, "gains": numbers.random(width, "f4"), "width": width, "pitch": pitch}
        wrong = wrong_by_kind(forced, "Tint", arguments, launch)
        # With other padding, no one shift aligns both arrays.
        assert ("packed_skewed" in wrong) == (padding % 4 == 0) and not any(wrong.values()), (width, padding)

    source = numbers.integers(0, 999, (12, width), dtype="i2")
    wrong = wrong_by_kind(forced, "Mirror", {"from": source, "to": np.zeros((12, width))}, launch)
    assert "packed_skewed" in wrong and ("packed" in wrong or width % 4) and not any(wrong.values()), width
    wrong = wrong_by_kind(forced, "Rotate", {"from": source, "to": np.zeros((width, 12))}, launch)
    assert "staged" in wrong and ("packed" in wrong or width % 4) and not any(wrong.values()), width


def check_structs_and_long_tables(forced):
    numbers = np.random.default_rng(1)
    p, q = (numbers.standard_normal(5 * 310).astype("f4").view(forced.module.dtype("Five")) for _ in range(2))
    for name in ("Update", "Fill"):
        wrong = wrong_by_kind(forced, name, {"p": p, "q": q, "n": 300})
        assert "copied" in wrong and not any(wrong.values()), name

    pixels, rgb = numbers.integers(0, 255, (2, 900), dtype="u1")
    for plane in (304, 301):
        arguments = {"pixels": pixels.view(forced.module.dtype("Rgb")), "rgb": rgb, "planes": np.zeros(912, "u1")}
        wrong = wrong_by_kind(forced, "Split", arguments | {"plane": plane})
        assert ("packed" in wrong) == (plane == 304) and "tiled" in wrong and not any(wrong.values()), plane

    keys = numbers.integers(0, 20_000, 300, dtype="i4")
    wrong = wrong_by_kind(forced, "Count", {"keys": keys, "counts": np.ones((2, 10_000), "i4")})
    assert "tiled_long" in wrong and not any(wrong.values())
