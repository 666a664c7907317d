"""Searches for inputs on which a kernel runs without a fault.

Each trial of `guess.py` is run on the interpreter. After a fault, the guess is repaired and run again. A fault that
no repair removes is reported, along with whether it is certain to be the kernel's own.
"""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from translator.interpreter.faults import KernelFault
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.ir.depth import with_deep_stack
from translator.ir.source import Span
from translator.ir.types import Scalar
from translator.support.codes.faults import FaultCode
from translator.support.codes.verify import VerifyCode
from translator.support.diagnostics import Diagnostic
from translator.tools.verify.cases import Case
from translator.tools.verify.compare import compare
from translator.tools.verify.infer import edge_checks, off_by_one, races, rounds, unguarded
from translator.tools.verify.infer.dependence import Origin
from translator.tools.verify.infer.diagnosis import Diagnosis, identity
from translator.tools.verify.infer.guess import TRIALS, Given, Guess, Layout
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.infer.repairs import Repairs
from translator.tools.verify.runs import Interpreter, Outcome

_MAX_RUNS_PER_TRIAL = 120
_EXTRA_TRIALS = 4
"""The most trials that are added while they still reach new lines."""
_SHORT_TABLE = 5
_EDGE_STEPS = 20_000
"""Extreme data may well make a loop endless, so an edge gets only this many steps more than a few usual runs."""
_PROBE_SHARE = 8
"""The search runs under this fraction of the step limit, since most guesses that run long are bad ones."""


@dataclass
class Inference:
    outcomes: list[Outcome] = field(default_factory=list)
    """The runs that had no fault."""
    warnings: dict[Span, Diagnostic] = field(default_factory=dict)
    fault: KernelFault | None = None
    """A fault that no repair removed."""
    faulty_case: Case | None = None
    is_certain: bool = False
    """The fault is the kernel's own, and owes nothing to a guess."""
    doubt: str = ""
    """Why the fault is probably the kernel's."""
    is_avoidable: bool = False
    """The fault goes away with longer arrays, and `outcomes` are runs on those."""
    is_ragged: bool = False
    """The fault goes away when the data fills the launch exactly."""
    may_break_a_rule: bool = False
    """The fault is a race that a rule of the real data, such as sorted keys, may prevent."""
    gap: str = ""
    """Why the outcomes prove nothing, though they had no fault."""


class Safe(NamedTuple):
    """A guess that ran without a fault."""

    guess: Guess
    outcome: Outcome


class Faulty(NamedTuple):
    case: Case
    fault: KernelFault
    diagnosis: Diagnosis


def infer(interpreter: Interpreter, given: Given, seed: int) -> Inference:
    return Search(interpreter, given, seed).run()


class Search:
    def __init__(self, interpreter: Interpreter, given: Given, seed: int, hints: Hints | None = None) -> None:
        self._interpreter, self.given, self._seed = interpreter, given, seed
        self.hints = hints or with_deep_stack(Hints)(interpreter.kernel)
        self.safe: list[Safe] = []
        self._edge_runs: list[Safe] = []
        self._limit = interpreter.settings.step_limit
        self._probing = replace(interpreter.settings, step_limit=self._limit // _PROBE_SHARE, measures=True)
        self._last_step = interpreter.steps + self._limit
        self._may_run_longer = True
        self._result = Inference()
        self._runs = 0

    @with_deep_stack
    def run(self) -> Inference:
        result, interpreter = self._result, self._interpreter
        count = len(TRIALS) if self.has_a_choice else 1
        unreached = None
        for number in range(count + _EXTRA_TRIALS if count > 1 else count):
            if number >= count:
                before, unreached = unreached, interpreter.unreached_lines(self._traces)
                if not unreached or (unreached == before and not any(self.hints.choices.values())):
                    break
            self.keep(self._try(Guess(number)))
            if (result.fault and not result.is_avoidable) or interpreter.steps > self._last_step:
                break
        additions = (self._exchange_thresholds, self._repeat_loops, self._reach_ends_of_tables, self._end_in_a_halo)
        edges: list[Callable[[], None]] = [partial(check, self) for check in edge_checks.CHECKS]
        for check in (*additions, self._try_shorter_arrays, self._try_spare_threads, *edges, self._look_for_proof):
            if self.safe and not result.fault:
                check()
        return result

    @property
    def has_a_choice(self) -> bool:
        """Whether the user has left anything to infer."""
        is_all_given = all(self.given.holds(path) for path in self.hints.dependence.inputs)
        return not (is_all_given and self.given.grid and self.given.block)

    def attempt(self, guess: Guess, step_limit: int, *, runs_corners_only: bool) -> Safe | None:
        """Repairs one more guess, without adding to what this search has found."""
        return self._aside(step_limit, runs_corners_only=runs_corners_only)._try(guess)

    def try_edge(self, guess: Guess) -> Faulty | None:
        """Runs a guess with no repair but longer arrays, and keeps it if it reaches new code or proof is scarce."""
        guess, outcome = self._aside(self.edge_limit)._grown(guess)
        if isinstance(outcome, KernelFault):
            return self._faulty(guess, outcome)
        self._edge_runs.append(safe := Safe(guess, outcome))
        is_needed = sum(map(self.changes_something, self.safe)) == 1 and self.changes_something(safe)
        if is_needed or outcome.trace.reached.difference(*(trace.reached for trace in self._traces)):
            self.keep(safe)
        return None

    @property
    def runs(self) -> list[off_by_one.Run]:
        """Every run without a fault, whether or not it was kept."""
        return [off_by_one.Run(self.layout(guess), outcome.trace) for guess, outcome in (*self.safe, *self._edge_runs)]

    def overrun_of(self, guess: Guess, extent: Origin, length: int) -> Faulty | None:
        """Runs a guess with one array cut to a length."""
        fault = self._probe(guess := replace(guess, extents={**guess.extents, extent: length}))
        return self._faulty(guess, fault) if isinstance(fault, KernelFault) and fault.overrun else None

    def fault_of(self, guess: Guess) -> Faulty | None:
        """Runs a guess with no repair but longer arrays, and keeps nothing."""
        guess, outcome = self._aside(self._probing.step_limit)._grown(guess)
        return self._faulty(guess, outcome) if isinstance(outcome, KernelFault) else None

    def _faulty(self, guess: Guess, fault: KernelFault) -> Faulty:
        return Faulty(self.layout(guess).case(), fault, self._diagnose(guess, fault))

    def _grown(self, guess: Guess) -> tuple[Guess, Outcome | KernelFault]:
        while isinstance(outcome := self._probe(guess), KernelFault) and not self._is_spent:
            diagnosis = self._diagnose(guess, outcome)
            if diagnosis.escapes_its_test or not (grown := Repairs(diagnosis).growth()):
                break
            guess = grown
        return guess, outcome

    def lasting_fault(self, guess: Guess) -> Faulty | None:
        """The fault of a guess at an edge that no repair removes, or that the repair leaves in doubt."""
        aside = self._aside(self.edge_limit)
        aside._try(guess)
        fault, case = aside._result.fault, aside._result.faulty_case
        return Faulty(case, fault, self._diagnose(guess, fault)) if fault and case else None

    @property
    def edge_limit(self) -> int:
        return min(self._probing.step_limit, _EDGE_STEPS + 4 * self.safe[0].outcome.trace.steps)

    def _aside(self, step_limit: int, *, runs_corners_only: bool = False) -> "Search":
        aside = Search(self._interpreter, self.given, self._seed, self.hints)
        aside._probing = replace(self._probing, step_limit=step_limit, runs_corners_only=runs_corners_only)
        aside._last_step, aside._may_run_longer = self._interpreter.steps + step_limit * 3, False
        return aside

    def changes_something(self, safe: Safe) -> bool:
        return bool(compare(safe.outcome.case.arguments(self._interpreter.kernel), safe.outcome.results))

    @property
    def reaches_every_line(self) -> bool:
        return not self._interpreter.unreached_lines(self._traces)

    def layout(self, guess: Guess) -> Layout:
        return Layout(self.hints, self.given, guess, self._seed)

    @property
    def _traces(self) -> list[Trace]:
        return [outcome.trace for outcome in self._result.outcomes]

    def _probe(self, guess: Guess) -> Outcome | KernelFault:
        return self._run(self.layout(guess).case())

    def _run(self, case: Case) -> Outcome | KernelFault:
        self._runs += 1
        try:
            return self._interpreter.run(case, self._probing)
        except KernelFault as fault:
            return fault

    def _diagnose(self, guess: Guess, fault: KernelFault) -> Diagnosis:
        return Diagnosis(self.hints, self.given, guess, self.layout(guess), fault)

    @property
    def _is_spent(self) -> bool:
        return self._runs > _MAX_RUNS_PER_TRIAL or self._interpreter.steps > self._last_step

    def keep(self, safe: Safe | None) -> None:
        if safe and all(
            replace(each.case, seed=0) != replace(safe.outcome.case, seed=0) or "random" in str(each.case)
            for each in self._result.outcomes
        ):
            self.safe.append(safe)
            self._result.outcomes.append(safe.outcome)

    def _try(self, guess: Guess) -> Safe | None:
        self._runs = 0
        warnings: list[Diagnostic] = []
        first_overruns: dict[Origin, tuple[Guess, KernelFault]] = {}
        mended: set[Hashable] = set()
        outcome = self._probe(guess)
        while isinstance(outcome, KernelFault):
            fault, diagnosis = outcome, self._diagnose(guess, outcome)
            if fault.code == FaultCode.STEP_LIMIT and not self._may_run_longer:
                return None
            if not self._is_spent and diagnosis.extent and (grown := Repairs(diagnosis).growth()):
                first_overruns.setdefault(diagnosis.extent, (guess, fault))
                guess, outcome = grown, self._probe(grown)
            elif found := self._repair(guess, fault, diagnosis, mended):
                if diagnosis.guards_only_other_axes and diagnosis.extent:
                    reason = f"nothing keeps the last tile within {diagnosis.extent.path}"
                    self.doubt(self.layout(guess).case(), fault, reason)
                guess, outcome, assumption = found
                warnings += [_assumption(fault, f"verified only with {assumption}")] if assumption else []
            elif longer := self._run_longer(guess, fault):
                outcome = longer
            else:
                is_before_the_start = fault.overrun and fault.overrun.furthest < 0  # No length is to blame for that.
                if diagnosis.extent in first_overruns and not is_before_the_start:
                    guess, fault = first_overruns[diagnosis.extent]
                self._give_up(guess, fault, diagnosis)
                return None
        safe = self._tightened(Safe(guess, outcome), first_overruns, warnings)
        for warning in warnings:
            self._result.warnings.setdefault(warning.span, warning)
        return safe

    def _repair(
        self, guess: Guess, fault: KernelFault, diagnosis: Diagnosis, mended: set[Hashable]
    ) -> tuple[Guess, Outcome | KernelFault, str] | None:
        """The first change after which the kernel gets past this fault, and past those before it."""
        mended.add(diagnosis.state)
        case = self.layout(guess).case()
        for repair in Repairs(diagnosis):
            if self._is_spent:
                break
            if self.layout(repair.guess).case() == case:
                continue
            outcome = self._probe(repair.guess)
            diagnosis.after_repairs.append(outcome if isinstance(outcome, KernelFault) else None)
            is_other_block = repair.guess.block != guess.block
            if isinstance(outcome, Outcome) and self._skips_the_loop(outcome, fault):
                continue
            is_other_launch = is_other_block or repair.guess.scalars != guess.scalars
            if isinstance(outcome, Outcome) and is_other_launch and _skips_the_access(outcome, fault):
                continue
            if isinstance(outcome, Outcome) or Repairs(after := self._diagnose(repair.guess, outcome)).growth():
                return repair.guess, outcome, repair.assumption
            is_bad_access = outcome.code in (FaultCode.INDEX, FaultCode.UNWRITTEN)
            is_bad_block = is_other_block and is_bad_access and not after.extent
            if identity(outcome) != identity(fault) and after.state not in mended and not is_bad_block:
                return repair.guess, outcome, repair.assumption
        return None

    def _skips_the_loop(self, outcome: Outcome, fault: KernelFault) -> bool:
        """Inputs on which an endless loop never starts do not show that it can end."""
        return fault.code == FaultCode.STEP_LIMIT and any(
            not self._interpreter.has_run(outcome.trace, node)
            for node in self.hints.dependence.nodes
            if isinstance(node, ir.While | ir.DoWhile | ir.For) and node.span == fault.diagnostics[0].span
        )

    def _run_longer(self, guess: Guess, fault: KernelFault) -> Outcome | KernelFault | None:
        """The same guess under the whole step limit, if nothing has passed yet."""
        is_slow = fault.code == FaultCode.STEP_LIMIT and not fault.is_stuck
        if not is_slow or self._result.outcomes or self._probing.step_limit == self._limit:
            return None
        self._probing = replace(self._probing, step_limit=self._limit)
        return self._probe(guess)

    def _give_up(self, guess: Guess, fault: KernelFault, diagnosis: Diagnosis) -> None:
        result = self._result
        is_stalled = fault.is_stuck and diagnosis.should_end_on_any_data
        ran_out = self._is_spent and not diagnosis.is_certain and not diagnosis.passes_guard
        if result.outcomes and (ran_out or fault.code == FaultCode.STEP_LIMIT) and not is_stalled:
            self.assume(fault, "some inputs were given up")
            return
        result.fault, result.faulty_case = fault, self.layout(guess).case()
        proofs = (races.occurs_on_any_data, races.occurs_at_any_size)
        result.is_certain = diagnosis.is_certain or any(proof(self, guess, fault, diagnosis) for proof in proofs)
        result.is_avoidable, result.doubt = False, ""
        if guess.trial.fill != 1 and fault.code in (FaultCode.INDEX, FaultCode.UNWRITTEN, FaultCode.BARRIER):
            exact = next(number for number, trial in enumerate(TRIALS) if trial.fill == 1)
            result.is_ragged = not self.given.entries and isinstance(self._probe(Guess(exact)), Outcome)
        if excuse := races.excuse(self, guess, fault, diagnosis, is_certain=result.is_certain):
            result.is_certain, result.doubt, result.may_break_a_rule = False, excuse, True
        elif is_stalled:
            result.doubt = "some data keeps the counters of this loop from ever meeting"
        elif diagnosis.passes_guard and diagnosis.extent and not result.is_certain:
            result.doubt = f"the guard on this index does not keep it within {diagnosis.extent.path}"
        elif diagnosis.misses_the_last_value:
            result.doubt = "it may be off by one, since the table has an entry for each value, and it adds one to them"

    def _tightened(
        self, safe: Safe, overruns: dict[Origin, tuple[Guess, KernelFault]], warnings: list[Diagnostic]
    ) -> Safe:
        """Cuts grown arrays back to what is used, and warns of those that are a little longer than the guards imply."""
        guess, trace = safe.guess, safe.outcome.trace
        extents, layout = dict(guess.extents), self.layout(guess)
        for extent, (short, fault) in overruns.items():
            needed, natural = off_by_one.needed_length(trace, extent) or extents[extent], layout.natural_extent(extent)
            if extent not in self.hints.read_extents:
                extents[extent] = needed
            # Where there is more data than threads, what is used says nothing of the length that is meant.
            if not natural or guess.trial.fill > 1 or not natural < needed < 2 * natural - 1:
                continue
            where = f"along axis {extent.axis} of" if len(layout.shape(extent.path)) > 1 else "in"
            text = f"{needed} elements {where} {extent.path}, though the guards suggest {natural}"
            spare = off_by_one.holds_offsets(self.hints, trace, extent) or off_by_one.has_extra_element(trace, extent)
            diagnosis = self._diagnose(short, fault)
            is_fixed = diagnosis.is_past_a_guarded_index or not diagnosis.has_free_inputs
            is_fixed &= not off_by_one.has_a_border(self.hints, extent)
            if (needed == natural + spare + 1 and is_fixed) or diagnosis.counts_to_its_limit:
                self.doubt(self.layout(short).case(), fault, f"it may be off by one, since it needs {text}")
            elif off_by_one.is_one_row_over(self.hints, off_by_one.Run(layout, trace), extent) and is_fixed:
                self.doubt(self.layout(short).case(), fault, f"it may be off by one row, since it needs {text}")
            elif diagnosis.passes_a_tested_length:
                self.doubt(self.layout(short).case(), fault, f"no guard keeps this index within {extent.path}")
            elif diagnosis.fills_a_last_tile(needed, natural) and is_fixed:
                reason = f"nothing keeps the last tile within {extent.path}, so it needs {text}"
                self.doubt(self.layout(short).case(), fault, reason, is_ragged=True)
            warnings.append(_assumption(fault, f"verified with {text}"))
        if extents == guess.extents or trace.steps > self._limit // _PROBE_SHARE:
            return safe
        tight = self._probe(guess := replace(guess, extents=extents))
        return Safe(guess, tight) if isinstance(tight, Outcome) else safe

    def _exchange_thresholds(self) -> None:
        """Repeats each run that changed nothing with its floats in reverse order, as `low` may have exceeded `high`."""
        inputs = self.hints.dependence.inputs.items()
        floats = {path: type for path, type in inputs if isinstance(type, Scalar) and type.is_float}
        paths = [path for path in floats if not self.given.holds(path)]
        for safe in list(self.safe) if len(paths) > 1 else ():
            if not self._result.fault and not self._is_spent and not self.changes_something(safe):
                values = [self.layout(safe.guess).scalar(path, floats[path]) for path in reversed(paths)]
                scalars = {**safe.guess.scalars, **dict(zip(paths, values, strict=True))}
                self.keep(self._try(replace(safe.guess, scalars=scalars)))

    def _repeat_loops(self) -> None:
        """Adds inputs until each loop has gone round several times, and warns of one that never did."""
        first = self.safe[0].guess
        for loop in rounds.loops(self.hints):
            count = rounds.most_rounds(loop, self._traces)
            if count is None or count >= rounds.SEVERAL or self._result.fault:
                continue
            if inputs := rounds.limiting_inputs(self.hints, self.given, loop):
                self._lengthen(loop, inputs, first)
            elif not self.given.block and (block := rounds.narrower_block(self.hints, loop, self.layout(first))):
                # The kernel may well need the block that it had, so a fault on this one shows nothing.
                guess = replace(first.afresh(), block=block)
                self.keep(self.attempt(guess, self._probing.step_limit, runs_corners_only=False))

    def _lengthen(self, loop: Span, inputs: list[Origin], first: Guess) -> None:
        most = rounds.most_rounds(loop, self._traces) or 0
        for guess in rounds.longer_guesses(self.hints, inputs, first.afresh(), self.layout(first)):
            if self._is_spent or not self.layout(guess).is_small_enough or not (safe := self._try(guess)):
                break
            if (count := safe.outcome.trace.rounds.get(loop, 0)) >= rounds.SEVERAL or count > max(most, 1):
                most = count
                self.keep(safe)
            if most >= rounds.SEVERAL:
                return
        if most < 2 and not self._result.fault:
            message = "no input was found that takes this loop through a second round"
            self._result.warnings.setdefault(loop, VerifyCode.ONE_ROUND.at(loop, message, "give one in a case file"))

    def _reach_ends_of_tables(self) -> None:
        """Shortens each table whose length the kernel reads, if no data has led to its last entry."""
        for extent in dict.fromkeys(each.extent for each in self.hints.lookups):
            if extent not in self.hints.read_extents or self.given.holds(extent.path) or self._result.fault:
                continue
            used = [(guess, off_by_one.needed_length(outcome.trace, extent)) for guess, outcome in self.safe]
            if any(length == self.layout(guess).extent(extent) for guess, length in used):
                continue
            guess, length = max(used, key=lambda each: each[1])
            if not length or self._is_spent:
                continue
            outcome = self._probe(guess := rounds.with_input(self.hints, guess, extent, _SHORT_TABLE))
            if isinstance(outcome, Outcome):
                self.keep(Safe(guess, outcome))
            # The kernel may well need a longer table, so no other fault shows anything.
            elif (diagnosis := self._diagnose(guess, outcome)).passes_guard:
                self._give_up(guess, outcome, diagnosis)

    def _end_in_a_halo(self) -> None:
        """Leaves the last block one element, so that the data ends where the block before it loads its border."""
        first = self.safe[0].guess
        if (
            self.hints.uses_barriers
            and not self._is_spent
            and (sizes := rounds.one_past_a_block(self.hints, self.layout(first)))
        ):
            self.keep(self._try(replace(first.afresh(), sizes={**first.sizes, **sizes})))

    def _try_shorter_arrays(self) -> None:
        """Takes one element from each array that looks one too long."""
        covered = [safe for safe in self.safe if safe.guess.trial.fill <= 1 and safe.guess.number < len(TRIALS)]
        runs = [off_by_one.Run(self.layout(guess), outcome.trace) for guess, outcome in covered]
        for extent, sign, is_often_meant in off_by_one.suspects(self.hints, runs):
            reaching = [safe for safe in covered if off_by_one.needed_length(safe.outcome.trace, extent) > 1]
            if not reaching or self.given.holds(extent.path):
                continue
            guess, outcome = reaching[0]
            if not (found := self.overrun_of(guess, extent, off_by_one.needed_length(outcome.trace, extent) - 1)):
                continue
            if not is_often_meant:
                self.doubt(found.case, found.fault, f"it may be off by one, since {sign}")
                return
            self.assume(found.fault, f"verified with one more element, since {sign}")

    def _try_spare_threads(self) -> None:
        """Gives the kernel more threads than data, as real launches do. The arrays so far were made to fit."""
        if self.given.grid:
            return
        safe, outcome = self.safe[0]
        layout = self.layout(safe)
        found = [each for each in unguarded.unguarded_indices(self.hints) if not self.given.holds(each.extent.path)]
        for span, extent, is_deliberate in sorted(found, key=lambda each: each.is_deliberate):
            if is_deliberate:
                help = "the kernel was verified with arrays that fit the launch; add a guard unless yours always do"
                self._result.warnings.setdefault(span, VerifyCode.ASSUMPTION.at(span, _unchecked(extent), help))
                break
            length = min(layout.extent(extent), math.prod(layout.grid) * math.prod(layout.block))
            for shorter in (length * 7 // 8 - 1, length // 3):
                case = self.layout(replace(safe, extents={**safe.extents, extent: max(1, shorter)})).case()
                if isinstance(fault := self._run(case), KernelFault) and fault.overrun:
                    self.doubt(case, fault, _unchecked(extent), is_ragged=True)
                    return
        for axis in unguarded.guarded_axes(self.hints):
            x, y, z = (count + (each == axis) for each, count in enumerate(layout.grid))
            if isinstance(fault := self._run(case := replace(outcome.case, grid=(x, y, z))), KernelFault):
                diagnosis = self._diagnose(safe, fault)
                if diagnosis.needs_an_idle_block(axis):
                    self.assume(fault, "verified only with grids in which every block has data")
                elif diagnosis.extent and diagnosis.follows_the_grid(axis):
                    self.doubt(case, fault, _unchecked(diagnosis.extent), is_ragged=True)
                elif fault.is_overwrite and diagnosis.follows_the_grid(axis):
                    self.doubt(case, fault, "spare threads overwrite the results of others", is_ragged=True)

    def _look_for_proof(self) -> None:
        """A run on a width of 1, or the like, hides the very faults that the other runs showed."""
        reasons = []
        for guess, outcome in filter(self.changes_something, self.safe):
            if reason := self.layout(guess).degeneracy():
                reasons.append((reason, outcome.case))
            elif guess.trial.fill <= 1:  # With more data than threads, the end of the data is never reached.
                return
        if reasons:
            reason, case = reasons[0]
            self.distrust(case, f"it ran only with {reason}")

    def distrust(self, case: Case, reason: str) -> None:
        self._result.faulty_case, self._result.gap = case, f"{reason}, which proves little"

    def assume(self, fault: KernelFault, text: str) -> None:
        self._result.warnings.setdefault(fault.diagnostics[0].span, _assumption(fault, text))

    def doubt(self, case: Case, fault: KernelFault, reason: str, *, is_ragged: bool = False) -> None:
        """Records a fault that longer arrays would remove, but that looks too much like a common bug to ignore."""
        result = self._result
        if not result.fault:
            result.fault, result.faulty_case, result.doubt = fault, case, reason
            result.is_avoidable, result.is_ragged = True, is_ragged


def _unchecked(extent: Origin) -> str:
    return f"nothing checks this index against the length of {extent.path}, so a launch with spare threads overruns it"


def _skips_the_access(outcome: Outcome, fault: KernelFault) -> bool:
    """A block or a value with which no thread comes to an access does not show that the access is safe."""
    return fault.code == FaultCode.INDEX and all(at.span != fault.diagnostics[0].span for at in outcome.trace.indices)


def _assumption(fault: KernelFault, text: str) -> Diagnostic:
    error = fault.diagnostics[0]
    help = "if such inputs can occur, this is a bug in the kernel"
    return VerifyCode.ASSUMPTION.at(error.span, f"{text}; otherwise {error.message}", help)
