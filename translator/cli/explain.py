"""`cs2cu explain`: describes a launch's grid and block, or proposes them for a kernel."""

from pathlib import Path

import click

from translator import pipeline
from translator.cli.options import Sizes, translation_options
from translator.ir.depth import with_deep_stack
from translator.support import shape, writing
from translator.support.errors import ArgumentError
from translator.support.options import Options
from translator.tools.explain import diagram, words
from translator.tools.explain.launch import Launch, trimmed
from translator.tools.explain.propose import Proposal, propose


@click.command("explain")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
@click.option("--grid", type=Sizes(), help="Blocks in the grid, such as 4,2.")
@click.option("--block", type=Sizes(), help="Threads in a block, such as 8,8.")
@click.option("--size", type=Sizes(), help="Elements in the data, x first: 1920,1080 for an image.")
@click.option("--kernel", "kernels", multiple=True, metavar="NAME", help="The kernel to propose a launch for.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.svg", help="Draw it.")
@translation_options
def command(
    paths: tuple[Path, ...],
    grid: tuple[int, ...] | None,
    block: tuple[int, ...] | None,
    size: tuple[int, ...] | None,
    output: Path | None,
    options: Options,
) -> None:
    """Explain <<<grid, block>>>, or propose one for the kernel in PATH and a --size."""
    if output and output.suffix.lower() != ".svg":
        raise click.BadParameter("the diagram's name must end in .svg", param_hint="-o")
    if size and 0 in size:
        raise click.BadParameter("a size is at least 1", param_hint="--size")
    if paths and size and not (grid or block):
        grid, block, reasons = _propose(paths, size, options)
        proposed = f"Proposed: --grid {_flag(grid)} --block {_flag(block)}"
        click.echo("\n".join([proposed, *reasons, ""]))
        size = None
    elif paths or options.kernels or not (grid and block):
        raise click.UsageError("give --grid and --block, or else a kernel's PATH and --size")

    try:
        launch = Launch(*shape.launch_shape(grid, block))
    except ArgumentError as error:
        raise ArgumentError(f"this launch is impossible: {error}") from None
    warnings = words.warnings(launch, size)
    click.echo(words.describe(launch))
    if warnings:
        click.echo("".join(f"\nwarning: {warning}" for warning in warnings))
    if output:
        writing.write_files({output: diagram.draw(launch, warnings).encode()})


def _propose(paths: tuple[Path, ...], size: tuple[int, ...], options: Options) -> Proposal:
    program = pipeline.read(paths, options)
    if len(program.kernels) > 1:
        raise click.UsageError(f"choose one --kernel from {', '.join(kernel.name for kernel in program.kernels)}")
    pipeline.raise_errors(pipeline.all_diagnostics(program))
    kernel = program.kernels[0].function
    assert kernel
    if kernel.external:
        raise ArgumentError(f"{kernel.name} is hand-written CUDA, so the launch that it expects is unknown")
    return with_deep_stack(propose)(kernel, size)


def _flag(sizes: tuple[int, ...]) -> str:
    return ",".join(map(str, trimmed(sizes)))
