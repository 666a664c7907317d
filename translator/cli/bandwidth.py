"""`cs2cu bandwidth`: measures copies between the host and GPUs, and prints a table, CSV or a chart."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from translator.support.authorship import refuse_to_replace_foreign
from translator.support.errors import BackendError
from translator.tools.hardware.rates import CopyRate, Direction, PeerRates, format_bytes

_UNNAMED = "<unnamed>"
_QUICK_SIZE = 256 << 20
_RANGE_START = 4 << 10
_MOST_SIZES = 1000


class _ByteCount(click.ParamType):  # type: ignore[type-arg]
    name = "BYTES"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(r"0*([1-9]\d{0,14}) *(?:([KMG])I?)?B?", str(value).upper())
        if not match:
            self.fail(f"{value!r} is not a positive size, such as 4096, 64K or 32M", param, ctx)
        return int(match[1]) << 10 * " KMG".index(match[2] or " ")


@click.command("bandwidth")
@click.option("--memory", type=click.Choice(["pinned", "pageable"]), default="pinned", help="The host's memory.")
@click.option("--mode", type=click.Choice(["quick", "range"]), help="One copy of 256 MiB, or a range of sizes.")
@click.option("--start", type=_ByteCount(), help="The range's first size; 4K unless given.")
@click.option("--end", type=_ByteCount(), help="The range's last size; 256M unless given.")
@click.option("--increment", type=_ByteCount(), help="The range's step; without it, each size doubles.")
@click.option("--htod", is_flag=True, help="Host to device. With no direction given, all three are measured.")
@click.option("--dtoh", is_flag=True, help="Device to host.")
@click.option("--dtod", is_flag=True, help="Within the device, counting bytes read and written.")
@click.option("--peers", is_flag=True, help="Add the matrix of copies between GPUs.")
@click.option("--device", type=click.IntRange(0), default=0, metavar="N", help="The GPU to measure.")
@click.option("--csv", is_flag=True, help="Print CSV.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    is_flag=False,
    flag_value=_UNNAMED,
    metavar="[FILE]",
    help="Save a chart, as bandwidth.png unless named.",
)
def command(
    memory: str,
    mode: str | None,
    start: int | None,
    end: int | None,
    increment: int | None,
    peers: bool,
    device: int,
    csv: bool,
    plot: Path | None,
    **wanted: bool,
) -> None:
    """Measure how fast data is copied to, from and between GPUs."""
    sizes = copy_sizes(mode, start, end, increment)
    directions = [direction for direction in Direction if wanted[direction.name.lower()]] or list(Direction)
    if plot == Path(_UNNAMED):
        plot = Path("bandwidth.png")
        refuse_to_replace_foreign({plot: b""}, "name the chart's file after --plot")
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("the chart's name must end in .png, .svg or .pdf", param_hint="--plot")
    if plot and not find_spec("matplotlib"):
        raise BackendError("--plot needs matplotlib: pip install matplotlib")
    title = f"{_use_device(device, 2 * sizes[-1])}, {memory} host memory"

    from translator.tools.hardware.copies import measure_copy
    from translator.tools.hardware.peers import measure_peers

    click.echo("direction,memory,bytes,gigabytes_per_second" if csv else title)
    rates = []
    for direction in directions:
        for size in sizes:
            rates.append(measure_copy(direction, size, pinned=memory == "pinned"))
            click.echo(_rate_line(rates[-1], memory, csv))
    for table in measure_peers(sizes[-1]) if peers else ():
        click.echo("\n".join(_peer_lines(table, sizes[-1], csv)))
    if plot:
        from translator.tools.hardware.chart import save_chart

        save_chart(rates, title, plot)


def copy_sizes(mode: str | None, start: int | None, end: int | None, increment: int | None) -> Sequence[int]:
    if not (start or end or increment or mode == "range"):
        return [_QUICK_SIZE]
    if mode == "quick":
        raise click.UsageError("--start, --end and --increment belong to --mode range")
    first, last = start or min(_RANGE_START, end or _RANGE_START), end or max(_QUICK_SIZE, start or 0)
    if first > last:
        raise click.UsageError("--start is above --end")
    if not increment:
        return [first << doublings for doublings in range((last // first).bit_length())]
    sizes = range(first, last + 1, increment)
    if len(sizes) > _MOST_SIZES:
        raise click.UsageError(f"that is {len(sizes):,} sizes, and the most is {_MOST_SIZES:,}; raise --increment")
    return sizes


def _use_device(index: int, needed_bytes: int) -> str:
    """Makes a GPU the current one, and gives its name."""
    from translator.run.backends.gpu.device import import_cupy
    from translator.tools.hardware.properties import query_device

    cuda = import_cupy().cuda
    if index >= (count := cuda.runtime.getDeviceCount()):
        raise BackendError(f"there is no GPU {index}; this machine has {count}, numbered from 0")
    cuda.Device(index).use()
    device = query_device(index)
    if needed_bytes > device.free_memory_bytes:
        sizes = f"{format_bytes(needed_bytes)}, and {format_bytes(device.free_memory_bytes)} is free"
        raise BackendError(f"the largest copy needs {sizes} on GPU {index}; give a smaller --end")
    return device.name


def _rate_line(rate: CopyRate, memory: str, csv: bool) -> str:
    speed = rate.bytes_per_second / 1e9
    if csv:
        return f"{rate.direction.name.lower()},{memory},{rate.size},{speed:.6g}"
    return f"  {rate.direction:<17}{format_bytes(rate.size):>11}{speed:>12,.2f} GB/s"


def _peer_lines(table: PeerRates, size: int, csv: bool) -> list[str]:
    if csv:
        arrow, access = "<->" if table.both_ways else "->", "peer" if table.peer_access else "no-peer"
        return [
            f"gpu{source}{arrow}gpu{target},{access},{size},{'' if rate is None else f'{rate / 1e9:.6g}'}"
            for source, row in enumerate(table.matrix)
            for target, rate in enumerate(row)
        ]
    lines = ["", f"{table.title} (GB/s)", "  from\\to" + "".join(f"{index:>10}" for index in range(len(table.matrix)))]
    for source, row in enumerate(table.matrix):
        cells = ["n/a" if rate is None else f"{rate / 1e9:,.1f}" for rate in row]
        lines.append(f"{source:>9}" + "".join(f"{cell:>10}" for cell in cells))
    return lines
