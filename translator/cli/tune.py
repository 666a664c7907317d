"""`cs2cu tune`: times each kernel's candidates on this GPU, and keeps the winners beside the source."""

from contextlib import suppress
from pathlib import Path

import click

from translator.pipeline import raise_errors
from translator.planning.winners import Identity, Winner, file_of, read_winners, source_of, winners_text
from translator.support.errors import RunError
from translator.support.options import Options
from translator.support.writing import write_files
from translator.tools.bench import rig
from translator.tools.bench.contest import PLAIN, Contest, Heat, NotTimed
from translator.tools.verify.subjects import find_subjects

from .options import case_option, kernels_option, paths_argument, soa_option, translation_options

_EPILOG = "Inputs are those of bench. The winners for NAME.cs are kept in NAME.cs.tune.json, which -O and load read."
_COLUMNS = "{:<24} {:>10} {:>10} {:>10} {:>8} {:>6}  {}"


@click.command("tune", epilog=_EPILOG)
@paths_argument
@case_option
@kernels_option
@soa_option
@translation_options
def command(paths: tuple[Path, ...], case_file: Path | None, options: Options) -> None:
    """Time every tuned form of each kernel on this GPU, and keep the fastest for later translations."""
    subjects, diagnostics = find_subjects(paths, options, case_file, uses_files=True)
    raise_errors([*diagnostics, *(item for subject in subjects for item in subject.kernel.diagnostics)])
    for subject in subjects:
        if subject.kernel.function:
            read_winners(file_of(subject.kernel.function))  # A file that cannot be replaced is refused before the wait.
    device = rig.gpu_rig()
    click.echo(f"{device.name}\n")
    click.echo(_COLUMNS.format("kernel", "plain ms", "usual ms", "best ms", "speed-up", "timed", "winner"))
    found: dict[Path, dict[Identity, list[Winner]]] = {}
    faults: list[str] = []
    for subject in subjects:
        contest = Contest(subject, device)
        name, own = contest.kernel.name, []
        try:
            for heat, winner in contest.run():
                click.echo(_line(name, heat, winner))
                faults += [f"  {name}, {fault}" for fault in heat.faults]
                own.append(winner)
        except NotTimed as reason:
            click.echo(f"{name:<24} not timed: {reason}")
        found.setdefault(file_of(contest.kernel), {}).setdefault(contest.identity, []).extend(own)
    if faults:
        advice = "some candidates differ from the plain kernel, so nothing was kept; cs2cu verify looks for the cause"
        raise RunError("\n".join([advice, *faults]))
    _keep(found)


def _keep(found: dict[Path, dict[Identity, list[Winner]]]) -> None:
    """Replaces the entries of the kernels that were timed, and keeps the others."""
    contents = {}
    for path, by_kernel in found.items():
        if new := [winner for own in by_kernel.values() for winner in own]:
            others = [winner for winner in read_winners(path) if not by_kernel.get(winner.identity)]
            contents[path] = winners_text([*others, *new])
    first_files = [path for path in contents if not path.exists()]
    write_files(contents)
    for path in first_files:
        # No build can depend on a file that did not exist, so its source must look changed.
        with suppress(PermissionError):
            source_of(path).touch()
    click.echo("".join(f"\nKept the winners in {path}" for path in contents) or "\nThere was nothing to keep.")


def _line(name: str, heat: Heat, winner: Winner) -> str:
    plain = heat.seconds[PLAIN]
    usual = f"{1000 * heat.seconds[heat.usual]:.4f}" if heat.usual in heat.seconds else "-"
    remarks = [winner.label or "the plain kernel"]
    if winner.specialised_label:
        sizes = ", ".join(f"{size} = {value}" for size, value in winner.sizes.items())
        remarks.append(f"{winner.specialised_label} where {sizes}")
    if heat.spilling:
        remarks.append(f"{len(heat.spilling)} dropped for spilling registers")
    count = len(heat.seconds) + len(heat.specialised_seconds)
    times = f"{1000 * plain:.4f}", usual, f"{1000 * heat.best_seconds:.4f}", f"{plain / heat.best_seconds:.2f}x"
    return _COLUMNS.format(name, *times, count, "; ".join(filter(None, [*remarks, heat.remark])))
