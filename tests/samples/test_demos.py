import importlib
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import translator

DEMOS = Path(__file__).parents[2] / "samples" / "demos"

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(DEMOS)
    common, nbody, ocean, fog = map(importlib.import_module, ("common", "nbody", "ocean", "fog"))


@pytest.mark.parametrize("source", sorted(DEMOS.glob("*.cs")), ids=lambda source: source.stem)
def test_golden(source, golden):
    golden(translator.translate(source).cuda, source.with_suffix(".cu"))


@pytest.fixture(scope="module")
def gravity(compiled_backend):
    return common.load("gravity.cs", compiled_backend)


def simulate(kernels, start, steps, parts=1):
    simulation = nbody.Simulation(kernels, *start, parts)
    for _ in range(steps):
        simulation.step()
    return simulation.state()


def separations(positions):
    offsets = positions[None].astype(np.float64) - positions[:, None]
    return offsets, np.sqrt((offsets**2).sum(axis=2) + nbody.SOFTENING**2)


def energy(bodies, velocities):
    masses = bodies[:, 3].astype(np.float64)
    potentials = np.triu(np.outer(masses, masses) / separations(bodies[:, :3])[1], 1)
    return (masses @ velocities**2).sum() / 2 - potentials.sum()


@pytest.mark.parametrize(("dtype", "defines", "tolerance"), [(np.float32, [], 2e-6), (np.float64, ["DOUBLE"], 1e-13)])
def test_a_step_is_numpys(compiled_backend, dtype, defines, tolerance):
    start = nbody.encounter(300, dtype)
    bodies, velocities = (array.astype(np.float64) for array in start)
    bodies[:, :3] += velocities * nbody.TIME_STEP / 2
    offsets, distances = separations(bodies[:, :3])
    velocities += np.einsum("ijk,ij->ik", offsets, bodies[:, 3] / distances**3) * nbody.TIME_STEP
    bodies[:, :3] += velocities * nbody.TIME_STEP / 2

    actual = simulate(common.load("gravity.cs", compiled_backend, defines), start, 1)
    np.testing.assert_allclose(np.hstack(actual), np.hstack([bodies, velocities]), rtol=tolerance, atol=tolerance)


def test_energy_and_momentum_are_conserved(gravity):
    start = nbody.encounter(200, np.float32)
    end = simulate(gravity, start, 300)
    assert np.abs(end[0] - start[0]).mean() > 0.5
    assert energy(*end) == pytest.approx(energy(*start), rel=2e-3)
    np.testing.assert_allclose(end[0][:, 3] @ end[1], start[0][:, 3] @ start[1], atol=1e-5)


def test_parts_give_the_result_of_one_part(gravity):
    start = nbody.encounter(700, np.float32)
    np.testing.assert_array_equal(
        np.hstack(simulate(gravity, start, 3, parts=3)), np.hstack(simulate(gravity, start, 3))
    )


@pytest.mark.parametrize("size", [64, 37])
def test_the_ocean_is_numpys(compiled_backend, size):
    kernels = common.load("waves.cs", compiled_backend)
    sea, time = ocean.Sea(kernels, size, seed=5), 1.7
    noise = common.on_host(sea.xp.random.default_rng(5).standard_normal((size, size, 2), dtype=np.float32))

    kx, kz = np.meshgrid(*[2 * np.pi * np.fft.fftfreq(size, ocean.PATCH_METRES / size)] * 2)
    k, speed = np.maximum(np.hypot(kx, kz), 1e-9), np.hypot(*ocean.WIND)
    alignment = (kx * ocean.WIND[0] + kz * ocean.WIND[1]) / k / speed
    phillips = 0.0015 * np.exp(-((9.81 / k / speed**2) ** 2)) / k**4 * alignment**2 * np.where(alignment < 0, 0.07, 1)
    waves = (noise @ [1, 1j]) * np.sqrt(phillips / 2) * 2 * np.pi / ocean.PATCH_METRES
    heights = 2 * np.fft.ifft2(waves * np.exp(-1j * np.sqrt(9.81 * k) * time), norm="forward").real
    slopes = [
        (np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) * size / ocean.PATCH_METRES / 2 for axis in (1, 0)
    ]

    actual_heights, actual_slopes = map(common.on_host, sea.surface(time))
    assert heights.std() > 0.1
    np.testing.assert_allclose(actual_heights, heights, atol=1e-5)
    np.testing.assert_allclose(actual_slopes, np.stack(slopes, axis=2), atol=1e-5)


def test_the_fog_is_uniform_and_sobols_more_so(compiled_backend):
    random, sobol = fog.clouds(common.load("ball.cs", compiled_backend), 200_000).values()
    for points in (random, sobol):
        assert np.linalg.norm(points, axis=1).max() <= 1 + 1e-6
        np.testing.assert_allclose(points.mean(axis=0), 0, atol=0.005)
        np.testing.assert_allclose(np.cov(points.T), np.eye(3) / 5, atol=0.003)
    poisson = (200_000 * 0.25**3 / (4 / 3 * np.pi)) ** -0.5
    assert fog.unevenness(random) == pytest.approx(poisson, rel=0.25)
    assert fog.unevenness(sobol) < poisson / 2


def test_sobols_first_points(compiled_backend):
    cube = np.zeros((8, 3), np.float32)
    common.load("ball.cs", compiled_backend).Sobol[1, 32](cube)
    assert (cube.T * 8).tolist() == [[0, 4, 6, 2, 3, 7, 5, 1], [0, 4, 2, 6, 3, 7, 1, 5], [0, 4, 2, 6, 5, 1, 7, 3]]


@pytest.mark.parametrize(
    ("demo", "words", "name", "frames"),
    [
        (nbody, "--bodies 300 --frames 2 --devices 2", "nbody.gif", 2),
        (ocean, "--size 32", "ocean.jpg", 1),
        (fog, "--points 5000", "fog.png", 1),
    ],
    ids=["nbody", "ocean", "fog"],
)
def test_each_demo_saves_its_picture(compiled_backend, tmp_path, demo, words, name, frames):
    pytest.importorskip("matplotlib")
    from PIL import Image

    result = CliRunner().invoke(demo.main, [*words.split(), "--backend", compiled_backend, "-o", str(tmp_path / name)])
    assert result.exit_code == 0, result.output
    with Image.open(tmp_path / name) as picture:
        assert getattr(picture, "n_frames", 1) == frames
        assert len(np.unique(picture.convert("L"))) > 30


def test_the_benchmark_flag_prints_a_rate():
    result = CliRunner().invoke(nbody.main, ["--bodies", "100", "--benchmark", "--backend", "cpu"])
    assert "billion interactions a second" in result.output


@pytest.fixture(scope="module")
def vector_add(tmp_path_factory):
    program = tmp_path_factory.mktemp("vector_add") / "vector_add"
    subprocess.run(["nvcc", DEMOS / "vector_add_main.cu", "-o", program], check=True)
    return subprocess.run([program], capture_output=True, encoding="utf-8", check=False)


@pytest.mark.nvcc
def test_the_cpp_program_builds_and_adds_or_says_why_it_cannot(vector_add):
    from translator.run.backends.gpu.device import has_driver

    if has_driver():
        assert (vector_add.returncode, vector_add.stdout) == (0, "Added 50000 pairs on the GPU; 0 are wrong.\n")
    else:
        assert vector_add.returncode == 1
        assert "driver" in vector_add.stderr
