"""`cs2cu devices`: lists the GPUs, and the back ends that work on this machine."""

import json
from dataclasses import asdict

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from translator.cli.options import json_option
from translator.run.backends.cpu.compiler import why_no_compiler
from translator.run.backends.gpu.device import why_no_gpu, why_no_gpu_backend
from translator.tools.hardware.properties import query_devices


@click.command("devices")
@json_option
def command(as_json: bool) -> None:
    """Show each GPU's properties, and which back ends work here."""
    problems = {"gpu": why_no_gpu_backend(), "cpu": why_no_compiler(), "reference": None}
    devices = [] if why_no_gpu() else query_devices()
    if as_json:
        backends = {name: {"available": not problem, "reason": problem} for name, problem in problems.items()}
        click.echo(json.dumps({"devices": [asdict(device) for device in devices], "backends": backends}, indent=2))
        return

    for device in devices:
        table = Table(title=Text(f"GPU {device.index}: {device.name}"), title_justify="left", show_header=False)
        for row in device.rows():
            table.add_row(*row)
        Console().print(table)
    if not devices:
        click.echo("No GPU can be used.")
    click.echo("Back ends:")
    for name, problem in problems.items():
        click.echo(f"  {name:<11}{f'no: {problem}' if problem else 'works'}")
