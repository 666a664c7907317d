"""Long runs of the differential test: `python -m tests.fuzz --count 10000`."""

import json
import sys
from collections import defaultdict
from pathlib import Path

import click

from tests.fuzz import comparing
from tests.fuzz.programs import HEADER, generate
from tests.fuzz.reducing import reduced_failure


@click.command(help=__doc__)
@click.option("--first", default=0, help="The first seed.")
@click.option("--count", default=1000, help="How many programs.")
@click.option("--batch", default=50, help="How many programs in each build.")
@click.option(
    "--ways", default="dotnet,reference,cpu,cpu-checked,cpu-tuned", help=f"Some of {','.join(comparing.WAYS)}."
)
@click.option("--tunable", is_flag=True, help="Simpler programs on more threads, which the optimiser can rewrite.")
@click.option("--reduce", is_flag=True, help="Cut down and print one program for each kind of failure.")
@click.option("--record", type=Path, help="Add the outcomes to this file, to compare runs from several machines.")
def main(first, count, batch, ways, tunable, reduce, record):
    failures, compared = defaultdict(list), 0
    for start in range(first, first + count, batch):
        programs = [generate(seed, tunable) for seed in range(start, min(start + batch, first + count))]
        for program, outcomes in zip(programs, comparing.run(programs, ways.split(",")), strict=True):
            compared += 1
            if failure := comparing.first_failure(outcomes):
                failures[failure.kind].append((program, failure))
            if record:
                with record.open("a", encoding="utf-8") as file:
                    print(json.dumps({"seed": program.seed, **outcomes}), file=file)
        print(f"seed {programs[-1].seed}: {compared} compared, {sum(map(len, failures.values()))} failed", flush=True)
    for kind, found in failures.items():
        program, failure = min(found, key=lambda pair: len(str(pair[0].code)))
        print(
            f"\n{kind}\nseeds: {[program.seed for program, _ in found]}\nseed {program.seed}: {failure.error}",
            flush=True,
        )
        if reduce:
            print(HEADER + reduced_failure(program, failure).source("Kernel"), flush=True)
    sys.exit(bool(failures))


main()
