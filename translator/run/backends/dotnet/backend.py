"""Builds and launches C# kernels on .NET. The translation supplies only their positions and argument layouts."""

import base64
import re
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from translator.interpreter.faults import KernelFault
from translator.ir.depth import with_deep_stack
from translator.ir.device import Dim3
from translator.ir.reach import Reach
from translator.ir.source import Span
from translator.ir.symbols import Function, Global
from translator.ir.types import Type
from translator.pipeline import Paths, Translation
from translator.run.backends.base import Backend
from translator.run.backends.compiled import cached_build
from translator.run.backends.dotnet import runner, sdk, signature
from translator.run.backends.dotnet.projects import Projects
from translator.support.codes.dotnet import DotnetCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.errors import BackendError
from translator.support.memory import Arguments, Reference, Value


class DotnetBackend(Backend):
    """`paths` are those that were translated. A project's kernels are built together, on the first launch.

    A compile error is a TranslationError, and an exception in a kernel is a KernelFault.
    """

    name = "dotnet"

    def __init__(self, translation: Translation, paths: Paths) -> None:
        sdk.find_sdk()
        self._module = translation.module
        self._constants: dict[Global, Arguments] = {}
        self._built: dict[Function, tuple[Path, int] | None] = {}
        defines = re.findall(r"[^;,\s]+", " ".join(translation.options.defines))
        self._projects = Projects([Path(path) for path in paths], defines)

    def launch(self, kernel: Function, grid: Dim3, block: Dim3, arguments: Arguments) -> None:
        assembly, number = self._assembly_of(kernel)
        constant_regions = [region for held in self._constants.values() for region in held.regions]
        regions = sorted([*arguments.regions, *constant_regions], key=lambda region: region.address)
        values = zip(kernel.parameters, arguments.values, strict=True)
        request = {
            "Assembly": str(assembly),
            "Kernel": number,
            "Grid": grid,
            "Block": block,
            "Arguments": [_encoded(parameter.type, value) for parameter, value in values],
            "Constants": [
                {
                    "Assemblies": self._projects.assemblies_with(symbol.span.source.path),
                    "Scope": symbol.scope,
                    "Name": symbol.name,
                    "Value": _encoded(symbol.type, held.values[0]),
                }
                for symbol, held in self._constants.items()
            ],
            "Regions": [{"Address": each.address, "Size": each.size, "IsWritten": each.is_written} for each in regions],
        }
        reply = runner.shared_runner().ask({"Launch": request}, regions)
        sys.stdout.write(reply["Printed"])
        for problem in reply["Problems"]:
            diagnostic = self._diagnostic(DotnetCode.EXCEPTION, problem, kernel.span)
            if reply["IsFault"]:
                raise KernelFault(diagnostic)
            message = f"{diagnostic.file}:{diagnostic.line}: .NET cannot run {kernel.name}: {diagnostic.message}"
            raise BackendError(message)

    def set_constant(self, symbol: Global, arguments: Arguments) -> None:
        self._constants[symbol] = arguments

    def _assembly_of(self, kernel: Function) -> tuple[Path, int]:
        """One assembly holds all the kernels of a project. If any fails to compile, each is built by itself."""
        if kernel not in self._built:
            home = self._projects.home_of
            together = [each for each in self._module.kernels if home(each) == home(kernel)]
            self._built |= dict.fromkeys(together)
            with suppress(TranslationError):
                assembly = self._build(together)
                self._built |= {each: (assembly, number) for number, each in enumerate(together)}
        found = self._built[kernel] = self._built[kernel] or (self._build([kernel]), 0)
        return found

    def _build(self, kernels: list[Function]) -> Path:
        if stranger := next(
            (kernel for kernel in kernels if kernel.span.source.path not in self._projects.sources), None
        ):
            message = f"{stranger.name} is not a C# kernel, so .NET cannot run it"
            raise DotnetCode.COMPILE_ERROR.refusal(stranger.span, message)
        constants = [symbol for symbol in with_deep_stack(Reach)(kernels).globals if symbol.host_writable]
        request = {
            "Projects": self._projects.needed_by(kernels[0]),
            "Kernels": [_position(kernel.span) for kernel in kernels],
            "SetByHost": [_position(symbol.span) for symbol in constants if not symbol.shape and not symbol.values],
        }

        def build(output: Path) -> None:
            if problems := runner.shared_runner().ask({"Build": {**request, "Output": str(output)}})["Problems"]:
                code, fallback = DotnetCode.COMPILE_ERROR, kernels[0].span
                raise TranslationError(*[self._diagnostic(code, problem, fallback) for problem in problems])

        return cached_build("dotnet", ".dll", (runner.runner_program(), request), build)

    def _diagnostic(self, code: DotnetCode, problem: dict[str, Any], fallback: Span) -> Diagnostic:
        span = fallback
        if source := self._projects.sources.get(problem["Path"]):
            lines = source.text.split("\n")[: problem["Line"]]
            end = sum(len(line) + 1 for line in lines) - 1
            span = Span(source, min(end, end - len(lines[-1]) + problem["Column"] - 1), end)
        return code.at(span, problem["Message"])


def _position(span: Span) -> dict[str, Any]:
    """A span's start as .NET counts it, in UTF-16 code units."""
    before = span.source.text[: span.start]
    return {"Path": span.source.path, "Offset": len(before.encode("utf-16-le", "surrogatepass")) // 2}


def _encoded(type: Type, value: Value) -> dict[str, str]:
    if isinstance(value, Reference):
        data = struct.pack(f"<Q{len(value.extents)}i", value.address, *value.extents)
    else:
        data = value.tobytes()
    return {"Layout": signature.signature_of(type), "Bytes": base64.b64encode(data).decode()}
