"""Builds and launches C# kernels on .NET. The translation supplies only their positions and argument layouts."""

import base64
import re
import struct
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from translator.frontend.csharp.project import find_inputs
from translator.interpreter.faults import KernelFault
from translator.ir.depth import with_deep_stack
from translator.ir.device import Dim3
from translator.ir.reach import Reach
from translator.ir.source import Source, Span
from translator.ir.symbols import Function, Global
from translator.ir.types import Type
from translator.pipeline import Paths, Translation
from translator.run.backends.base import Backend
from translator.run.backends.compiled import cached_build
from translator.run.backends.dotnet import runner, sdk, signature
from translator.support.codes.dotnet import DotnetCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.errors import BackendError
from translator.support.memory import Arguments, Reference, Value
from translator.support.reading import read_source


class DotnetBackend(Backend):
    """`paths` are those that were translated. All the kernels are built together, on the first launch.

    A compile error is a TranslationError, and an exception in a kernel is a KernelFault.
    """

    name = "dotnet"

    def __init__(self, translation: Translation, paths: Paths) -> None:
        sdk.find_sdk()
        self._module = translation.module
        self._constants: dict[Global, Arguments] = {}
        self._built_alone: dict[Function, Path] = {}
        self._numbers = {kernel: number for number, kernel in enumerate(self._module.kernels)}
        self._sources: dict[str, Source] = {}
        self._files: list[dict[str, Any]] = []
        self._read([Path(path) for path in paths], re.findall(r"[^;,\s]+", " ".join(translation.options.defines)))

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
                {"Scope": symbol.scope, "Name": symbol.name, "Value": _encoded(symbol.type, held.values[0])}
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

    def _read(self, paths: list[Path], defines: list[str]) -> None:
        inputs = find_inputs(paths)
        for file in inputs.files:
            # The front end has reported a file that cannot be read.
            with suppress(TranslationError):
                self._add(read_source(file.path), sorted({*file.symbols, *defines}))
        for source in inputs.usings:
            self._add(source, [])

    def _add(self, source: Source, symbols: list[str]) -> None:
        self._sources[source.path] = source
        self._files.append({"Path": source.path, "Text": source.text, "Symbols": symbols})

    def _assembly_of(self, kernel: Function) -> tuple[Path, int]:
        if self._built_together:
            return self._built_together, self._numbers[kernel]
        if kernel not in self._built_alone:
            self._built_alone[kernel] = self._build([kernel])
        return self._built_alone[kernel], 0

    @cached_property
    def _built_together(self) -> Path | None:
        """One assembly for all the kernels, or None if any fails to compile. Each is then built by itself."""
        with suppress(TranslationError):
            return self._build(self._module.kernels)
        return None

    def _build(self, kernels: list[Function]) -> Path:
        if stranger := next((kernel for kernel in kernels if kernel.span.source.path not in self._sources), None):
            message = f"{stranger.name} is not a C# kernel, so .NET cannot run it"
            raise DotnetCode.COMPILE_ERROR.refusal(stranger.span, message)
        constants = [symbol for symbol in with_deep_stack(Reach)(kernels).globals if symbol.host_writable]
        request = {
            "Files": self._files,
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
        if source := self._sources.get(problem["Path"]):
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
