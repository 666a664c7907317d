import csv
import json

import pytest

from translator.cli import bandwidth, devices
from translator.run.backends.gpu import device
from translator.tools.hardware.rates import CopyRate, Direction, format_bytes


@pytest.fixture
def no_gpu(monkeypatch):
    for module in (devices, device):
        monkeypatch.setattr(module, "why_no_gpu", lambda: "no driver is installed")


def test_without_a_gpu_devices_says_why_and_what_works(cs2cu, no_gpu):
    result = cs2cu("devices")
    assert result.exit_code == 0
    assert "no driver is installed" in result.stdout and "reference  works" in result.stdout
    report = json.loads(cs2cu("devices", "--json").stdout)
    assert report["devices"] == []
    assert report["backends"]["gpu"] == {"available": False, "reason": "no driver is installed"}


def test_without_a_gpu_bandwidth_fails_in_one_line(cs2cu, no_gpu):
    result = cs2cu("bandwidth")
    assert (result.exit_code, result.stderr) == (1, "error: no driver is installed\n")


@pytest.mark.parametrize(
    "words",
    ["--mode quick --end 1M", "--start 2M --end 1M", "--start 0", "--end 1X", "--increment 1", "--plot chart.txt"],
)
def test_wrong_usage_of_bandwidth(cs2cu, words):
    assert cs2cu("bandwidth", *words.split()).exit_code == 2


def test_sizes_double_or_go_up_by_the_increment():
    assert list(bandwidth.copy_sizes("range", 1000, 8001, None)) == [1000, 2000, 4000, 8000]
    assert list(bandwidth.copy_sizes(None, 10, 30, 10)) == [10, 20, 30]
    assert list(bandwidth.copy_sizes(None, None, 100, None)) == [100]
    assert [format_bytes(size) for size in (1000, 1536, 1 << 28)] == ["1000 B", "1.5 KiB", "256 MiB"]


def test_the_chart_has_a_line_for_each_direction(tmp_path):
    matplotlib = pytest.importorskip("matplotlib")
    from translator.tools.hardware.chart import save_chart

    rates = [CopyRate(direction, size, size * 1e6) for direction in Direction for size in (1000, 2000)]
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        save_chart(rates, "A GPU", tmp_path / "chart.svg")
    assert (tmp_path / "chart.svg").read_text(encoding="utf-8").count("up to 2.0 GB/s") == 3


@pytest.mark.gpu
def test_devices_shows_the_gpu(cs2cu):
    [first, *_] = json.loads(cs2cu("devices", "--json").stdout)["devices"]
    assert (first["warp_size"], first["max_block"]) == (32, [1024, 1024, 64])
    assert first["name"] in cs2cu("devices").stdout


@pytest.mark.gpu
@pytest.mark.parametrize("memory", ["pinned", "pageable"])
def test_bandwidth_measures_what_is_asked(cs2cu, memory):
    result = cs2cu(
        "bandwidth", "--memory", memory, "--start", "1M", "--end", "2M", "--htod", "--dtod", "--csv", "--peers"
    )
    rows = list(csv.DictReader(result.stdout.splitlines()))
    asked = [(direction, str(size)) for direction in ("htod", "dtod") for size in (1 << 20, 2 << 20)]
    assert [(row["direction"], row["bytes"]) for row in rows[:5]] == [*asked, ("gpu0->gpu0", str(2 << 20))]
    assert all(float(row["gigabytes_per_second"]) > 0 for row in rows[:5])
