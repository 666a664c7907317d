import shutil
import subprocess

import numpy as np
import pytest

from translator.ir import plan
from translator.passes.struct_fields import with_fields_apart

STRUCTS = """
using Cudafy;
[Cudafy] public struct Shape { public byte Tag; public int Width, Height; public int Area => Width * Height; }
[Cudafy] public struct Image
{
    public float Gain;
    public Shape Shape;
    public float[] Pixels;
    public float At(int x, int y) => Pixels[y * Shape.Width + x] * Gain;
    public void Shrink() { Shape.Width--; }
}
public class Kernels
{
    static float Read(Image image, int x, int y) => image.Pixels[y * image.Shape.Width + x] * image.Gain;
    static int Depth(Shape shape, int n) => n == 0 ? shape.Width : Depth(shape, n - 1);
    static int Narrower(Shape shape) => --shape.Width;
    static void Reset(ref Shape shape) { shape.Width = 1; }
"""
HEAD = "(GThread t, Image image, float[] o) { int x = t.get_global_id(0), y = t.get_global_id(1);"
GUARD = "if (x >= image.Shape.Width || y >= image.Shape.Height) return;"
STORE = "o[y * image.Shape.Width + x]"
WIDTH, HEIGHT = 260, 130

# Each body, and the fields that the copy takes.
BODIES = {
    "Direct": (f"{GUARD} {STORE} = image.Pixels[y * image.Shape.Width + x] * image.Gain;", "Width Height Pixels Gain"),
    "Method": (f"{GUARD} {STORE} = image.At(x, y);", "Width Height Pixels Gain"),
    "Copied": (
        "var same = image; var s = same.Shape; if (x < s.Width && y < s.Height) o[y * s.Width + x] = Read(same, x, y);",
        "Width Height Pixels Gain",
    ),
    "Property": (f"{GUARD} {STORE} = image.Shape.Area + image.Shape.Tag;", "Width Height Tag"),
    "Recursive": (f"{GUARD} {STORE} = Depth(image.Shape, 2);", "Width Height"),
    "HelperChangesItsCopy": (f"{GUARD} {STORE} = Narrower(image.Shape);", "Width Height"),
    "LocalCopyChanges": (f"{GUARD} var s = image.Shape; s.Width += x; {STORE} = s.Width;", "Width Height"),
    "Assigned": (f"image.Shape.Width -= 4; {GUARD} {STORE} = 1;", ""),
    # A load after a store gets a variant at any size of launch.
    "Again": (f"{GUARD} {STORE} = image.At(x, y); {STORE} += image.At(x, y) * 0;", "Width Height Pixels Gain"),
    "MethodAssigns": (f"image.Shrink(); {GUARD} {STORE} = 1;", ""),
    "PassedByReference": (f"Reset(ref image.Shape); {GUARD} {STORE} = 1;", ""),
}
LOOSE = """[Cudafy] static void Loose(GThread t, int width, int height, float[] pixels, float gain, float[] o) {
    int x = t.get_global_id(0), y = t.get_global_id(1);
    if (x >= width || y >= height) return; o[y * width + x] = pixels[y * width + x] * gain; }"""
SOURCE = (
    STRUCTS + "".join(f"[Cudafy] static void {k}{HEAD} {body} }}\n" for k, (body, _) in BODIES.items()) + LOOSE + "}"
)


@pytest.fixture(scope="module")
def translation(translate_source):
    return translate_source(SOURCE, optimize=True)


@pytest.fixture(scope="module")
def modules(load_source, compiled_backend):
    return [load_source(SOURCE, compiled_backend, optimize=optimize) for optimize in (False, True)]


def result_of(module, name, overlaps=False):
    pixels = np.arange(WIDTH * HEIGHT, dtype=np.float32)
    o = pixels if overlaps else np.zeros_like(pixels)
    image = {"Gain": 0.5, "Shape": {"Tag": 200, "Width": WIDTH, "Height": HEIGHT}, "Pixels": pixels}
    module[name][(17, 9), (16, 16)](image, o)
    return o


@pytest.mark.parametrize("name", BODIES)
def test_only_fields_that_never_change_are_taken_apart(translation, name):
    [kernel] = [kernel for kernel in translation.module.kernels if kernel.name == name]
    fields = with_fields_apart(kernel).fields
    assert {field.path[-1].name for field in fields} == set(BODIES[name][1].split())


@pytest.mark.parametrize("name", BODIES)
def test_results_stay_the_same(modules, name):
    plain, tuned = (result_of(module, name) for module in modules)
    assert plain.any() and np.array_equal(plain, tuned)


def test_a_struct_costs_no_tuning(translation):
    labels = {report.kernel.name: report.labels for report in translation.reports}
    assert labels["Direct"] == labels["Method"] == labels["Copied"] == labels["Loose"] != []


def test_an_array_in_a_struct_is_checked_for_overlap(modules):
    tuned = modules[1]
    result_of(tuned, "Again")
    assert tuned._backend.last_run.name.startswith("Again_")
    assert np.array_equal(result_of(tuned, "Again", overlaps=True), np.arange(WIDTH * HEIGHT) / 2)
    assert tuned._backend.last_run.name == "Again"


def test_the_plain_kernel_is_as_it_was(translation, translate_source):
    plain = translate_source(SOURCE)
    for signatures in ("kernels", "launchers"):
        before, after = (
            [getattr(each.emitted, signatures)[kernel].text for kernel in each.module.kernels]
            for each in (plain, translation)
        )
        assert before == after


def test_the_launcher_passes_the_fields(translation):
    [variants] = [variants for kernel, variants in translation.module.variants.items() if kernel.name == "Direct"]
    assert [field.offset(translation.module.kernels[0]) for field in plan.fields_of(variants)] == [8, 12, 16, 0]
    passed = "(image, o, oLen0, image.Shape.Width, image.Shape.Height, image.Pixels, image.PixelsLen0, image.Gain"
    assert passed in " ".join(translation.cuda.split())


@pytest.mark.nvcc
def test_nvcc_takes_the_launchers(translate_source, tmp_path):
    (tmp_path / "k.cu").write_text(translate_source(SOURCE, optimize=True, kernels=["Copied"]).cuda, encoding="utf-8")
    command = [shutil.which("nvcc"), "-c", "-Werror", "all-warnings", "k.cu"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(("second", "fields"), [("shape", 1), ("new Shape()", 0)])
def test_all_calls_of_a_helper_keep_one_shared_array(translate_source, second, fields):
    source = f"""{STRUCTS}
    static int Swap(GThread t, Shape shape)
    {{
        int[] kept = t.AllocateShared<int>("kept", 1);
        if (shape.Width > 0) kept[0] = shape.Width;
        return kept[0];
    }}
    [Cudafy] static void Twice(GThread t, Shape shape, int[] o) {{ Swap(t, shape); o[0] = Swap(t, {second}); }} }}"""
    [kernel] = translate_source(source).module.kernels
    assert len(with_fields_apart(kernel).fields) == fields
