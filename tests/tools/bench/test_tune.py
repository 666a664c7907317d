"""`cs2cu tune` and its file, on the cpu back end with a timer that reads its times from a table."""

import json
import os
from typing import ClassVar

import numpy as np
import pytest

import translator
from tests import stand_in_optimiser
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.backends.plans import planner
from translator.run.module import LoadedModule
from translator.run.specialising import adapting
from translator.support.options import Options
from translator.tools.bench import rig
from translator.tools.bench.measuring import Bench
from translator.tools.verify.subjects import find_subjects

SOURCE = """
using Cudafy;
class Kernels
{
    [Cudafy]
    static void Grow(GThread t, int[] a, int radius)
    {
        int i = t.blockIdx.x * t.blockDim.x + t.threadIdx.x;
        if (i < a.Length)
            a[i] += radius;
    }

    [Cudafy] static void Other(GThread t, int[] a) { a[t.get_global_id(0)] = 2; }
}
"""


def case(kernel="Grow", blocks=128):
    radius = [{"name": "radius", "value": 3}] if kernel == "Grow" else []
    array = {"name": "a", "shape": [blocks * 256], "fill": 1}
    return {"kernel": kernel, "grid": blocks, "block": 256, "args": [array, *radius]}


class Timed(CpuBackend):
    seconds: ClassVar = {}
    """By the suffix of a variant's name. It may be a function of the number of blocks."""
    clock = 0
    wrong = spilling = None

    def launch(self, kernel, grid, block, arguments):
        super().launch(kernel, grid, block, arguments)
        label = self.last_run.name.partition("_")[2]
        seconds = Timed.seconds.get(label, 10)
        Timed.clock += seconds(grid[0]) if callable(seconds) else seconds
        if label == Timed.wrong:
            arguments.values[0].host[5] += 1

    def local_bytes(self, function):
        return 100 * (function.name.partition("_")[2] == Timed.spilling)


def seconds_per_call(action):
    start = Timed.clock
    action()
    return Timed.clock - start


RIG = rig.Rig(
    "Table", Timed, np, lambda raw, shape, dtype: raw.view(dtype).reshape(shape), np.asarray, seconds_per_call
)


@pytest.fixture
def source(source_file, monkeypatch):
    stand_in_optimiser.install(monkeypatch)
    path = source_file(SOURCE)
    path.with_suffix(".json").write_text(json.dumps({"cases": [case(), case("Other")]}))
    return path


@pytest.fixture
def tune(cs2cu, source, monkeypatch):
    monkeypatch.setattr(rig, "gpu_rig", lambda: RIG)

    def run(*flags, path=None, plain=10, **seconds):
        monkeypatch.setattr(Timed, "seconds", {"": plain, **seconds})
        return cs2cu("tune", path) if path else cs2cu("tune", source, *(flags or ["--kernel", "Grow"]))

    return run


def file_of(source):
    return source.with_name("kernels.cs.tune.json")


def kept(source, key="label"):
    return [(entry["kernel"], entry[key]) for entry in json.loads(file_of(source).read_text())["winners"]]


def chosen(source, *launches, radius=2):
    """What runs on each launch, given as blocks or as (blocks, elements)."""
    module = translator.translate(source, optimize=True).module
    kernel = module.kernels[0]
    choose = planner(kernel, module.variants.get(kernel, []), 4)
    shapes = [each if isinstance(each, tuple) else (each, each * 256) for each in launches]
    numbers = [choose((blocks, 1, 1), (256, 1, 1), [4096, length, radius])[0] for blocks, length in shapes]
    return [module.candidates(kernel)[number].name.partition("_")[2] for number in numbers]


@pytest.mark.parametrize("winner", ["late", "spare"])
def test_the_winner_runs_near_and_above_the_timed_size(tune, source, winner):
    result = tune(**{winner: 2})
    assert result.exit_code == 0, result.output
    assert f"5.00x      5  {winner}" in result.stdout
    assert kept(source) == [("Kernels.Grow", winner)]
    assert chosen(source, 4000, 32, 31, (128, 1000), 1) == [winner, winner, "early", "early", ""]
    a = np.ones(128 * 256, np.int32)
    module = translator.load(source, backend="cpu")
    module.Grow[128, 256](a, 2)
    assert (module._backend.last_run.name, set(a), module.diagnostics) == (f"Grow_{winner}", {3}, [])


def test_the_plain_kernel_can_win(tune, source):
    tune(plain=2, early=1.99)
    assert chosen(source, 128, 31, (128, 1000)) == ["", "early", "early"]


def test_the_usual_choice_wins_a_tie(tune, source):
    tune(early=2, spare=1.99)
    assert kept(source) == [("Kernels.Grow", "early")]


def test_each_case_has_its_own_winner(tune, source):
    source.with_suffix(".json").write_text(json.dumps({"cases": [case(blocks=16), case(blocks=128)]}))
    tune(plain=lambda blocks: 1 if blocks > 16 else 10, spare=2)
    assert chosen(source, 128, 16, 3) == ["", "spare", "early"]


def test_a_specialised_winner_runs_at_its_sizes(tune, source):
    assert "fixed where radius = 3" in tune(spare=2, fixed=1).stdout
    assert chosen(source, 128, 8, radius=3) + chosen(source, 128) == ["fixed", "early", "spare"]


def test_load_does_not_specialise_where_that_was_slower(tune, source):
    tune(spare=2, fixed=3)
    module, ran = LoadedModule(translator.translate(source, optimize=True), adapting(CpuBackend)), []
    for radius in (3, 4):
        module.Grow[128, 256](np.ones(128 * 256, np.int32), radius)
        ran.append(module._backend.last_run.name)
    assert ran == ["Grow_spare", "Grow_fixed"]


def test_a_candidate_that_spills_cannot_win(tune, source, monkeypatch):
    monkeypatch.setattr(Timed, "spilling", "spare")
    assert "1 dropped for spilling" in tune(spare=1, late=2).stdout
    assert kept(source) == [("Kernels.Grow", "late")]


def test_a_wrong_candidate_fails_the_run_and_leaves_the_file(tune, source, monkeypatch):
    tune(late=2)
    monkeypatch.setattr(Timed, "wrong", "spare")
    result = tune(spare=1)
    assert result.exit_code == 1
    assert "Grow, spare: a[5] is 5, but should be 4" in result.stderr
    assert kept(source) == [("Kernels.Grow", "late")]


def test_other_kernels_keep_their_entries(tune, source):
    tune("--class", "Kernels", late=2)
    tune(spare=2)
    assert kept(source) == [("Kernels.Grow", "spare"), ("Kernels.Other", "late")]


def test_inputs_are_inferred_without_a_case(tune, source):
    source.with_suffix(".json").unlink()
    assert tune("--kernel", "Other", late=2).exit_code == 0
    assert kept(source) == [("Kernels.Other", "late")]


def test_a_python_kernel_has_an_entry_for_each_list_of_types(tune, source_file):
    path = source_file("from numba import cuda\n@cuda.jit\ndef grow(a):\n    a[cuda.grid(1)] += 1\n", "k.py")
    for dtype, label in (("int32", "late"), ("float32", "spare")):
        given = {**case("grow"), "args": [{"name": "a", "shape": [32768], "fill": 1, "dtype": dtype}]}
        path.with_suffix(".json").write_text(json.dumps(given))
        assert tune(path=path, **{label: 2}).exit_code == 0
    module, ran = translator.load(path, backend="cpu"), []
    for dtype in (np.int32, np.float32, np.float64):
        module.grow[128, 256](a := np.ones(32768, dtype))
        ran.append(module.grow.specialized((a,))._backend.last_run.name)
    assert ran == ["grow_late", "grow_spare", "grow_early"]


def test_split_structs_are_tuned_and_timed(tune, source):
    source.write_text(
        "using Cudafy; struct P { public float X, Y; } class Kernels {"
        "[Cudafy] static void Move(GThread t, P[] p) { int i = t.get_global_id(0); p[i].X += p[i].Y + 1; } }"
    )
    given = {**case("Move"), "args": [{"name": "p", "shape": [32768], "fill": {"X": 1, "Y": 2}}]}
    source.with_suffix(".json").write_text(json.dumps(given))
    assert tune("--soa", "P", spare=2).exit_code == 0
    [subject], _ = find_subjects([source], Options(soa="P"), None, uses_files=True)
    [timing] = Bench(subject, RIG).timings()
    assert (timing.variant, timing.traffic) == ("Move_spare", 3 * 4 * 32768)


def test_comments_and_layout_do_not_make_an_entry_stale(tune, source):
    tune(spare=2)
    source.write_text("\n\n" + SOURCE.replace("if (i", "// Guard.\n\nif (i"), newline="\r\n")
    file_of(source).write_text(file_of(source).read_text(), encoding="utf-8-sig", newline="\r\n")
    assert chosen(source, 128) == ["spare"]


@pytest.mark.parametrize(
    ("in_source", "old", "new", "message"),
    [
        (True, "+= radius", "-= radius", "Grow has changed since it was timed"),
        (False, '"spare"', '"gone"', "Grow no longer has the variant 'gone'"),
    ],
)
def test_a_stale_entry_is_ignored_with_a_warning(tune, cs2cu, source, in_source, old, new, message):
    tune(spare=2)
    edited = source if in_source else file_of(source)
    edited.write_text(edited.read_text().replace(old, new))
    result = cs2cu("translate", "-O", source)
    assert result.exit_code == 0
    assert f"warning[W0062]: {message}, so its entry in kernels.cs.tune.json is ignored" in result.stderr
    assert chosen(source, 128) == ["early"]
    assert cs2cu("translate", source).stderr == ""


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:60], "is not valid JSON"),
        (lambda text: "[" * 100000, "is not valid JSON"),
        (lambda text: '{"my": "notes"}', "was not written by cs2cu tune"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "has version 2, and this cs2cu reads version 1"),
        (lambda text: text.replace("[32768, 1, 1]", "[32768]"), "is damaged"),
        (lambda text: text.replace('"a": 32768', '"a": 1e99'), "is damaged"),
    ],
)
def test_a_bad_file_is_neither_used_nor_replaced(tune, cs2cu, source, damage, message):
    tune(spare=2)
    file_of(source).write_text(text := damage(file_of(source).read_text()))
    assert f"warning[W0061]: this file {message}" in cs2cu("translate", "-O", source).stderr
    assert chosen(source, 128) == ["early"]
    result = tune(late=2)
    assert (result.exit_code, file_of(source).read_text()) == (1, text)
    assert f"error[E0060]: this file {message}" in result.stderr


@pytest.mark.parametrize(
    "command", ["golden --update -O", "verify --backend cpu", pytest.param("migrate", marks=pytest.mark.nvrtc)]
)
def test_other_commands_warn_too(cs2cu, source, tmp_path, command):
    file_of(source).write_text("{")
    paths = [source.parent, "-o", tmp_path] if command == "migrate" else [source]
    result = cs2cu(*command.split(), *paths)
    assert (result.exit_code, result.output.count("W0061")) == (0, 1), result.output


def test_a_build_depends_on_the_file(tune, cs2cu, source, tmp_path):
    tune(spare=2)
    cs2cu("translate", "-O", source, "-o", tmp_path / "k.cu", "--depfile", tmp_path / "k.deps")
    assert "kernels.cs.tune.json" in (tmp_path / "k.deps").read_text()


def test_the_first_file_makes_a_build_out_of_date(tune, source):
    for is_first in (True, False):
        os.utime(source, (1000, 1000))
        tune(spare=2)
        assert (source.stat().st_mtime > 1000) == is_first


def test_verify_and_bench_run_the_winner(tune, cs2cu, source):
    tune("--kernel", "Other", spare=2)
    assert cs2cu("verify", source, "--backend", "cpu").exit_code == 0
    subjects, _ = find_subjects([source], Options(), None, uses_files=True)
    timings = [timing for subject in subjects for timing in Bench(subject, RIG).timings()]
    assert [(each.variant, each.plain_seconds / each.tuned_seconds, each.traffic) for each in timings] == [
        ("Grow_fixed", 1, 2 * 4 * 32768),
        ("Other_spare", 5, 4 * 32768),
    ]


def test_the_real_optimiser_gives_back_each_of_its_candidates(cs2cu, source_file, monkeypatch):
    path = source_file(SOURCE)
    times = iter(range(1000, 0, -10))  # So that the last candidate wins.
    monkeypatch.setattr(rig, "gpu_rig", lambda: RIG._replace(seconds_per_call=lambda action: next(times) ** 4))
    path.with_suffix(".json").write_text(json.dumps(case("Other")))
    assert cs2cu("tune", path, "--kernel", "Other").exit_code == 0
    translation = translator.translate(path, optimize=True, kernels="Other")
    assert (kept(path), translation.diagnostics) == ([("Kernels.Other", translation.reports[0].labels[0])], [])


def test_says_what_to_install_with_no_gpu(cs2cu, source, monkeypatch):
    monkeypatch.setattr("translator.run.backends.gpu.device.why_no_gpu", lambda: "install the driver")
    result = cs2cu("tune", source)
    assert (result.exit_code, result.stderr, file_of(source).exists()) == (1, "error: install the driver\n", False)


@pytest.mark.gpu
def test_on_a_gpu(cs2cu, source_file):
    path = source_file(SOURCE)
    path.with_suffix(".json").write_text(json.dumps({"cases": [case(blocks=1 << 14), case("Other", 1 << 14)]}))
    result = cs2cu("tune", path)
    assert result.exit_code == 0, result.output
    assert "Kernels.Grow" in dict(kept(path))
    a, module = np.ones(256 << 14, np.int32), translator.load(path, backend="gpu")
    module.Grow[1 << 14, 256](a, 3)
    assert (module.diagnostics, a.min(), a.max()) == ([], 4, 4)
