"""No command replaces a file that cs2cu did not write, unless the user named that file."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from translator import testing
from translator.support.authorship import COMPILED_MARK, is_foreign
from translator.support.seal import unsealed

KERNEL = (
    "using Cudafy; public class K { [Cudafy] public static void Fill(GThread t, int[] a) { a[t.threadIdx.x] = 1; } }"
)
ONLY_DUMMY = "using Cudafy; public class K { [CudafyDummy] public static void Hand(int[] a) { } }"
HAND_WRITTEN = """// Mine, though it looks much like what cs2cu writes.
extern "C" __global__ void Fill(int* a, int aLen0) { a[threadIdx.x] = 1; }
extern "C" cudaError_t launch_Fill(dim3 grid, dim3 block, cudaStream_t stream, int* a, int aLen0) { return {}; }
"""
RUN = ("run", "K.cs", "--grid", "1", "--block", "2", "--backend", "reference", "zeros:2")
SAMPLES = Path(__file__).parents[2] / "samples"
RELEASED = Path(__file__).with_name("released")
"""What version 0.1.0 wrote for KERNEL. Its migration is cut down to the first lines of a few files."""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("K.cs", KERNEL)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def refuses(cs2cu):
    """Asserts that the command fails and changes nothing, and gives its message."""

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def run(*words):
        before, result = contents(), cs2cu(*words)
        assert (result.exit_code, contents()) == (1, before)
        return result.stderr

    return run


@pytest.mark.parametrize("emit", ["cu", "ir", *(pytest.param(e, marks=pytest.mark.nvrtc) for e in ("ptx", "cubin"))])
def test_translate_into_a_folder(cs2cu, refuses, emit):
    words, output = ("translate", "K.cs", "--emit", emit, "-o"), Path(f"out/K.{emit}")
    write(output, HAND_WRITTEN)
    assert f"did not write {output}" in refuses(*words, "out")
    assert cs2cu(*words, output).exit_code == 0
    first = output.read_bytes()
    write("K.cs", KERNEL.replace("= 1", "= 2"))
    assert (cs2cu(*words, "out").exit_code, output.read_bytes() == first) == (0, False)


@pytest.mark.parametrize("words", [("translate", "K.cs", "-O", "-o", "."), ("golden", "K.cs", "-O", "--update")])
def test_code_that_the_user_added_after_the_launchers_is_kept(cs2cu, refuses, words):
    # Tuned launchers and setters bring an `#endif` of their own.
    kernel = "[Cudafy] static int[] Table; [Cudafy] static void Copy(int[] a, int[] b) { a[0] = b[0] + Table[%d]; }"
    for index in range(2):
        write("K.cs", f"using Cudafy; class K {{ {kernel % index} }}")
        assert cs2cu(*words).exit_code == 0
    write("K.cu", Path("K.cu").read_text("utf-8") + "#ifdef DEMO\nint main() { return 0; }\n#endif\n")
    assert "has been edited" in refuses(*words)
    Path("K.cu").write_bytes(unsealed(Path("K.cu").read_bytes()))
    assert "did not write" in refuses(*words)


WRITERS = [
    (("translate", "K.cs", "-o", "."), "K.cu"),
    (("translate", "K.cs", "--emit", "header", "-o", "."), "K.h"),
    (("golden", "K.cs", "--update"), "K.cu"),
]


@pytest.mark.parametrize(("words", "name"), WRITERS)
def test_an_edit_is_kept_wherever_it_stands(cs2cu, refuses, words, name):
    assert cs2cu(*words).exit_code == 0
    lines = Path(name).read_text("utf-8").splitlines(keepends=True)
    for at in (0, 2, len(lines) // 2, len(lines) - 1, len(lines)):
        write(name, "".join([*lines[:at], "int mine = 1;\n", *lines[at:]]))
        assert "has been edited" in refuses(*words)


@pytest.mark.parametrize(("words", "name"), WRITERS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_saving_a_file_is_no_edit(cs2cu, words, name, encoding, newline):
    assert cs2cu(*words).exit_code == 0
    Path(name).write_text(Path(name).read_text("utf-8").replace("    ", "\t").rstrip(), encoding, newline=newline)
    write("K.cs", KERNEL.replace("Fill", "Renamed"))
    assert (cs2cu(*words).exit_code, "Renamed" in Path(name).read_text("utf-8")) == (0, True)


def test_an_edit_that_the_source_now_makes_too_is_not_lost(cs2cu):
    assert cs2cu("golden", "K.cs", "--update").exit_code == 0
    for name in ("K.cs", "K.cu"):
        write(name, Path(name).read_text("utf-8").replace("= 1;", "= 2;"))
    assert cs2cu("golden", "K.cs").stdout.split() == ["same", "K.cu"]
    assert cs2cu("translate", "K.cs", "-o", ".").exit_code == 0


@pytest.mark.parametrize("own", ['extern "C" __global__ void Mine(int* a)\n{\n}\n', "int main() { return 0; }\n"])
@pytest.mark.parametrize("words", [WRITERS[0][0], WRITERS[2][0]])
def test_a_kernel_added_to_a_released_file_is_kept(refuses, own, words):
    write("K.cu", own + (RELEASED / "K.cu").read_text("utf-8"))
    assert "did not write" in refuses(*words)


def test_a_link_to_the_users_file_is_not_followed(refuses):
    write("lib/mine.cu", HAND_WRITTEN)
    Path("K.cu").symlink_to("lib/mine.cu")
    assert "did not write" in refuses("translate", "K.cs", "-o", ".")


@pytest.mark.parametrize("member", ["", "[Cudafy] public struct Rows { public int Count; public int[][] Data; }"])
def test_a_file_of_only_hand_written_kernels_is_ours(cs2cu, member):
    source = ONLY_DUMMY.replace("int[] a) { }", f"Rows rows) {{ }} {member}") if member else ONLY_DUMMY
    write("app/K.cs", source)
    assert cs2cu("golden", "app", "--update").exit_code == 0
    write("app/K.cs", source.replace("{ }", "{ } [CudafyDummy] public static void Foot(int[] a) { }"))
    assert cs2cu("golden", "app", "--update").stdout.startswith("updated")


@pytest.mark.parametrize(
    "own",
    [
        "#define SIZE 4",
        "int main()\n{\n    Hand<<<1, 1>>>(0);\n}",
        "auto f() -> int { return 1; }",
        '#include "Mine.cu"',
    ],
)
def test_the_users_file_may_include_the_same_kernels(refuses, own):
    write("K.cs", ONLY_DUMMY)
    write("K.cu", f'#include "Hand.cu"\n{own}\n')
    assert "did not write" in refuses("golden", "K.cs", "--update")


@pytest.mark.nvrtc
@pytest.mark.nvcc
@pytest.mark.parametrize("emit", ["ptx", "cubin"])
def test_what_nvcc_built_from_the_same_kernel_is_kept(cs2cu, refuses, emit):
    words, output = ("translate", "K.cs", "--emit", emit, "--arch", "sm_80", "-o", "."), Path(f"K.{emit}")
    write("mine.cu", HAND_WRITTEN)
    subprocess.run(["nvcc", "-arch=sm_80", f"-{emit}", "mine.cu", "-o", output], check=True)
    # nvcc may be of the very version that NVRTC is.
    output.write_bytes(output.read_bytes().replace(b", V1", b", V0"))
    assert f"did not write {output}" in refuses(*words)


@pytest.mark.nvrtc
@pytest.mark.parametrize("emit", ["ptx", "cubin"])
def test_our_compiled_files_are_known_with_or_without_their_mark(cs2cu, emit):
    words, output = ("translate", "K.cs", "--emit", emit, "-o", "."), Path(f"K.{emit}")
    assert cs2cu(*words).exit_code == 0
    output.write_bytes(output.read_bytes().removesuffix(COMPILED_MARK))
    assert cs2cu(*words).exit_code == 0
    write("K.cs", KERNEL.replace("Fill", "Renamed"))
    assert (cs2cu(*words).exit_code, b"Renamed" in output.read_bytes()) == (0, True)


@pytest.mark.gpu
def test_the_driver_loads_a_marked_cubin(cs2cu):
    import cupy

    assert cs2cu("translate", "K.cs", "--emit", "cubin", "-o", ".").exit_code == 0
    array = cupy.zeros(2, np.int32)
    cupy.RawModule(path=str(Path("K.cubin").absolute())).get_function("Fill")((1,), (2,), (array, np.int32(2)))
    assert array.tolist() == [1, 1]


@pytest.mark.parametrize("flags", [(), ("--update",)])
def test_hand_written_cuda_is_no_golden(refuses, flags):
    write("K.cu", HAND_WRITTEN)
    message = refuses("golden", ".", *flags)
    assert "did not write K.cu" in message and "--update" not in message
    with pytest.raises(AssertionError, match=r"did not write K\.cu"):
        testing.assert_golden("K.cs", update=bool(flags))


def test_output_that_has_become_a_dummys_cuda_is_no_golden(cs2cu):
    assert cs2cu("golden", "K.cs", "--update").exit_code == 0
    edited = Path("K.cu").read_text(encoding="utf-8") + "__global__ void K(int* a, int aLen0) { }\n"
    write("K.cu", edited)
    write("Main.cs", "using Cudafy; public class Main { [CudafyDummy] public static void K(int[] a) { } }")
    assert "another source uses" in cs2cu("golden", ".", "--update").stderr
    assert Path("K.cu").read_text(encoding="utf-8") == edited


def test_two_sources_cannot_share_a_golden(cs2cu, refuses):
    shutil.copy(SAMPLES / "python" / "vector_add.py", "K.py")
    assert "golden of K.cs and of K.py" in refuses("golden", ".", "--update")
    assert cs2cu("golden", "K.cs", Path("K.cs").absolute(), "--update").exit_code == 0


@pytest.mark.parametrize("flags", [(), ("--update",)])
def test_a_tuned_golden_needs_the_flag(cs2cu, refuses, flags):
    shutil.copy(SAMPLES / "vector_add.cs", "K.cs")
    assert cs2cu("golden", "K.cs", "--update").exit_code == cs2cu("golden", "K.cs", "-O", "--update").exit_code == 0
    message = refuses("golden", "K.cs", *flags)
    assert "add -O" in message and "--update" not in message


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_released_golden_is_updated_however_it_was_saved(cs2cu, encoding, newline):
    Path("K.cu").write_text((RELEASED / "K.cu").read_text(encoding="utf-8"), encoding=encoding, newline=newline)
    write("K.cs", KERNEL.replace("Fill", "Renamed"))
    assert cs2cu("golden", "K.cs", "--update").stdout.split() == ["updated", "K.cu"]


def test_run_into_a_folder(cs2cu, refuses):
    np.save("a.npy", np.frombuffer(b" " * 300 + b"\n", np.uint8))
    assert "did not write a.npy" in refuses(*RUN, "-o", ".")
    assert cs2cu(*RUN, "-o", "a.npy").exit_code == cs2cu(*RUN[:-1], "zeros:3", "-o", ".").exit_code == 0
    assert np.load("a.npy").tolist() == np.load("a.npy", mmap_mode="r").tolist() == [1, 1, 0]


def test_the_unnamed_chart(refuses):
    from translator.tools.hardware.chart import save_chart
    from translator.tools.hardware.rates import CopyRate, Direction

    write("bandwidth.png", "a photograph")
    assert "did not write bandwidth.png" in refuses("bandwidth", "--plot")
    save_chart([CopyRate(Direction.HTOD, 1000, 1e9)], "A GPU", Path("bandwidth.png"))
    assert not is_foreign(Path("bandwidth.png"), b"")


@pytest.mark.nvrtc
@pytest.mark.parametrize(
    "name",
    ["Directory.Build.props", "K.csproj", "report.md", "kernels/K.cu", "kernels/K.ptx", "Cudafy/device/Attributes.cs"],
)
def test_force_keeps_the_users_files(refuses, name, without_sdk):
    write("K/K.cs", KERNEL)
    write(f"new/{name}", "<!-- Mine, and not written by cs2cu migrate. -->")
    assert f"did not write {Path('new', name)}" in refuses("migrate", "K", "-o", "new", "--force")


@pytest.mark.nvrtc
def test_force_replaces_a_released_migration(cs2cu, without_sdk):
    write("K/K.cs", KERNEL.replace("Fill", "Renamed"))
    shutil.copytree(RELEASED / "migrated", "new")
    write("new/Extra.props", "mine")
    assert cs2cu("migrate", "K", "-o", "new", "--force").exit_code == 0
    assert b"Renamed" in Path("new/kernels/K.ptx").read_bytes() and Path("new/Extra.props").read_bytes() == b"mine"
