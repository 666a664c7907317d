"""Searches for inputs on which a kernel runs without a fault.

Each trial of `guess.py` is run on the interpreter. After a fault, the guess is repaired and run again. A fault that
no repair removes is reported, along with whether it is certain to be the kernel's own.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from translator.interpreter.faults import KernelFault
from translator.ir import nodes as ir
from translator.ir.depth import with_deep_stack
from translator.ir.source import Span
from translator.support.codes.faults import FaultCode
from translator.support.codes.verify import VerifyCode
from translator.support.diagnostics import Diagnostic
from translator.tools.verify.cases import Case
from translator.tools.verify.infer.dependence import Kind, Origin
from translator.tools.verify.infer.guess import TRIALS, Given, Guess, Layout
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.infer.repairs import Diagnosis, input_path
from translator.tools.verify.infer.unguarded import unguarded_indices
from translator.tools.verify.runs import Interpreter, Outcome

_MAX_RUNS_PER_TRIAL = 120
_EXTRA_TRIALS = 4
"""The most trials that are added while they still reach new lines."""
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


def infer(interpreter: Interpreter, given: Given, seed: int) -> Inference:
    return with_deep_stack(lambda: _Search(interpreter, given, seed).run())()


class _Search:
    def __init__(self, interpreter: Interpreter, given: Given, seed: int) -> None:
        self._interpreter, self._given, self._seed = interpreter, given, seed
        self._hints = Hints(interpreter.kernel)
        self._limit = interpreter.settings.step_limit
        self._probing = replace(interpreter.settings, step_limit=self._limit // _PROBE_SHARE)
        self._result = Inference()
        self._runs = 0
        self._first_safe: Guess | None = None

    def run(self) -> Inference:
        result, interpreter = self._result, self._interpreter
        is_all_given = all(self._given.holds(path) for path in self._hints.dependence.inputs)
        count = 1 if is_all_given and self._given.grid and self._given.block else len(TRIALS)
        unreached = None
        for number in range(count + _EXTRA_TRIALS if count > 1 else count):
            if number >= count:
                before, unreached = unreached, interpreter.unreached_lines([each.trace for each in result.outcomes])
                if not unreached or (unreached == before and not any(self._hints.choices.values())):
                    break
            self._try(Guess(number))
            if (result.fault and not result.is_avoidable) or interpreter.steps > self._limit:
                break
        if self._first_safe and not result.fault and not self._given.grid:
            self._try_spare_threads(self._first_safe)
        return result

    def _layout(self, guess: Guess) -> Layout:
        return Layout(self._hints, self._given, guess, self._seed)

    def _probe(self, guess: Guess) -> Outcome | KernelFault:
        self._runs += 1
        try:
            probing = replace(self._probing, measures=bool(guess.extents))
            return self._interpreter.run(self._layout(guess).case(), probing)
        except KernelFault as fault:
            return fault

    def _diagnose(self, guess: Guess, fault: KernelFault) -> Diagnosis:
        return Diagnosis(self._hints, self._given, guess, self._layout(guess), fault)

    @property
    def _is_spent(self) -> bool:
        return self._runs > _MAX_RUNS_PER_TRIAL or self._interpreter.steps > self._limit

    def _try(self, guess: Guess) -> None:
        self._runs = 0
        warnings: list[Diagnostic] = []
        first_overruns: dict[Origin, tuple[Guess, KernelFault]] = {}
        mended: set[Hashable] = set()
        outcome = self._probe(guess)
        while isinstance(outcome, KernelFault):
            fault, diagnosis = outcome, self._diagnose(guess, outcome)
            if not self._is_spent and diagnosis.extent and (grown := diagnosis.growth()):
                first_overruns.setdefault(diagnosis.extent, (guess, fault))
                guess, outcome = grown, self._probe(grown)
            elif found := self._repair(guess, fault, diagnosis, mended):
                guess, outcome, assumption = found
                warnings += [_assumption(fault, f"verified only with {assumption}")] if assumption else []
            elif longer := self._run_longer(guess, fault):
                outcome = longer
            else:
                if diagnosis.extent in first_overruns:
                    guess, fault = first_overruns[diagnosis.extent]
                self._give_up(guess, fault, diagnosis)
                return
        outcome = self._tightened(guess, outcome, first_overruns, warnings)
        self._first_safe = self._first_safe or guess
        if all(
            replace(each.case, seed=0) != replace(outcome.case, seed=0) or "random" in str(each.case)
            for each in self._result.outcomes
        ):
            self._result.outcomes.append(outcome)
        for warning in warnings:
            self._result.warnings.setdefault(warning.span, warning)

    def _repair(
        self, guess: Guess, fault: KernelFault, diagnosis: Diagnosis, mended: set[Hashable]
    ) -> tuple[Guess, Outcome | KernelFault, str] | None:
        """The first change after which the kernel gets past this fault, and past those before it."""
        mended.add(_identity(fault))
        case = self._layout(guess).case()
        for repair in diagnosis.repairs():
            if self._is_spent:
                break
            if self._layout(repair.guess).case() == case:
                continue
            outcome = self._probe(repair.guess)
            if isinstance(outcome, Outcome) and self._skips_the_loop(outcome, fault):
                continue
            if isinstance(outcome, Outcome) or self._diagnose(repair.guess, outcome).growth():
                return repair.guess, outcome, repair.assumption
            is_bad_access = outcome.code in (FaultCode.INDEX, FaultCode.UNWRITTEN)
            is_other_block = repair.guess.block != guess.block
            is_bad_block = is_other_block and is_bad_access and not self._diagnose(repair.guess, outcome).extent
            if _identity(outcome) not in mended and not is_bad_block:
                return repair.guess, outcome, repair.assumption
        return None

    def _skips_the_loop(self, outcome: Outcome, fault: KernelFault) -> bool:
        """Inputs on which an endless loop never starts do not show that it can end."""
        return fault.code == FaultCode.STEP_LIMIT and any(
            not self._interpreter.has_run(outcome.trace, node)
            for node in self._hints.dependence.nodes
            if isinstance(node, ir.While | ir.DoWhile | ir.For) and node.span == fault.diagnostics[0].span
        )

    def _run_longer(self, guess: Guess, fault: KernelFault) -> Outcome | KernelFault | None:
        """The same guess under the whole step limit, if nothing has passed yet."""
        if fault.code != FaultCode.STEP_LIMIT or self._result.outcomes or self._probing.step_limit == self._limit:
            return None
        self._probing = self._interpreter.settings
        return self._probe(guess)

    def _give_up(self, guess: Guess, fault: KernelFault, diagnosis: Diagnosis) -> None:
        result = self._result
        ran_out = self._is_spent and not diagnosis.is_certain and not diagnosis.passes_guard
        if result.outcomes and (ran_out or fault.code == FaultCode.STEP_LIMIT):
            result.warnings.setdefault(fault.diagnostics[0].span, _assumption(fault, "some inputs were given up"))
            return
        result.fault, result.faulty_case, result.is_certain = fault, self._layout(guess).case(), diagnosis.is_certain
        result.is_avoidable, result.doubt = False, ""
        if guess.trial.fill != 1 and fault.code in (FaultCode.INDEX, FaultCode.UNWRITTEN, FaultCode.BARRIER):
            exact = next(number for number, trial in enumerate(TRIALS) if trial.fill == 1)
            result.is_ragged = not self._given.entries and isinstance(self._probe(Guess(exact)), Outcome)
        if diagnosis.passes_guard and diagnosis.extent and not result.is_certain:
            result.doubt = f"the guard on this index does not keep it within {diagnosis.extent.path}"

    def _tightened(
        self,
        guess: Guess,
        outcome: Outcome,
        overruns: dict[Origin, tuple[Guess, KernelFault]],
        warnings: list[Diagnostic],
    ) -> Outcome:
        """Cuts grown arrays back to what is used, and warns of those that are a little longer than the guards imply."""
        extents, layout = dict(guess.extents), self._layout(guess)
        for extent, (short, fault) in overruns.items():
            used = [
                i for (name, axis), i in outcome.trace.highest_indices.items() if (input_path(name), axis) == extent[1:]
            ]
            needed, natural = max(used, default=extents[extent] - 1) + 1, layout.natural_extent(extent)
            if extent not in self._hints.read_extents:
                extents[extent] = needed
            # Where there is more data than threads, what is used says nothing of the length that is meant.
            if not natural or guess.trial.fill > 1 or not natural < needed < 2 * natural - 1:
                continue
            text = f"{needed} elements in {extent.path}, though the guards suggest {natural}"
            holds_offsets = Origin(Kind.DATA, extent.path) in self._hints.steering
            if needed == natural + 1 and not holds_offsets and not self._diagnose(short, fault).has_free_inputs:
                self._doubt(short, fault, f"it may be off by one, since it needs {text}")
            warnings.append(_assumption(fault, f"verified with {text}"))
        if extents == guess.extents or outcome.trace.steps > self._limit // _PROBE_SHARE:
            return outcome
        tight = self._probe(replace(guess, extents=extents))
        return tight if isinstance(tight, Outcome) else outcome

    def _try_spare_threads(self, safe: Guess) -> None:
        """Shortens the arrays that no guard mentions. They were made to fit the launch, which real data seldom does."""
        layout = self._layout(safe)
        found = [each for each in unguarded_indices(self._hints) if not self._given.holds(each.extent.path)]
        for span, extent, is_deliberate in found:
            message = f"nothing checks this index against the length of {extent.path}"
            message += ", so a launch with spare threads overruns it"
            length = min(layout.extent(extent), math.prod(layout.grid) * math.prod(layout.block))
            for shorter in () if is_deliberate else (length * 7 // 8 - 1, length // 3):
                guess = replace(safe, extents={**safe.extents, extent: max(1, shorter)})
                if isinstance(fault := self._probe(guess), KernelFault) and fault.overrun:
                    self._doubt(guess, fault, message)
                    self._result.is_ragged = True
                    return
            if span is found[0].span:
                help = "the kernel was verified with arrays that fit the launch; add a guard unless yours always do"
                self._result.warnings.setdefault(span, VerifyCode.ASSUMPTION.at(span, message, help))

    def _doubt(self, guess: Guess, fault: KernelFault, reason: str) -> None:
        """Records a fault that longer arrays would remove, but that looks too much like a common bug to ignore."""
        result = self._result
        if not result.fault:
            result.fault, result.faulty_case, result.doubt = fault, self._layout(guess).case(), reason
            result.is_avoidable = True


def _identity(fault: KernelFault) -> Hashable:
    return fault.code, fault.diagnostics[0].span, fault.overrun and fault.overrun.axis


def _assumption(fault: KernelFault, text: str) -> Diagnostic:
    error = fault.diagnostics[0]
    help = "if such inputs can occur, this is a bug in the kernel"
    return VerifyCode.ASSUMPTION.at(error.span, f"{text}; otherwise {error.message}", help)
