"""The step that `dotnet build` runs: reads MSBuild's listing, and writes the generated C# beside it."""

from pathlib import Path

from translator import pipeline
from translator.frontend.csharp.msbuild.listing import Listing
from translator.frontend.csharp.project import find_inputs
from translator.ir.depth import with_deep_stack
from translator.support.authorship import refuse_to_replace_foreign
from translator.support.codes.program import ProgramCode
from translator.support.diagnostics import Diagnostic, Severity, in_source_order
from translator.support.errors import RunError
from translator.support.options import Options
from translator.support.writing import write_files
from translator.tools.package.catalog import Catalog
from translator.tools.package.kernels import build_units
from translator.tools.package.nupkg import FORMAT


class BuildStep:
    """`errors` fail the build. With `Cs2cuAllowRefusals`, a refusal is among the `warnings`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        listing = Listing(path)
        if listing.values("format") != [FORMAT]:
            raise RunError("this project's package is from another version of cs2cu; run `cs2cu init` on it again")
        options = Options(
            optimize=not listing.values("optimize") or listing.is_on("optimize"),
            strict_float=listing.is_on("strict-float"),
            fast_math=listing.is_on("fast-math"),
            include_folders=listing.values("include"),
        )
        program = pipeline.read([path], options)
        self._catalog = with_deep_stack(Catalog)(program, build_units(program, options))
        # A project may only call the kernels of others, or hold only device functions.
        general = [item for item in program.diagnostics if item.code != ProgramCode.NO_KERNELS]
        found = in_source_order([*general, *self._catalog.diagnostics])
        self.errors: list[Diagnostic] = [
            item for item in found if item.is_error and not listing.is_on("allow-refusals")
        ]
        self.warnings = [item for item in found if item.severity is not Severity.NOTE and item not in self.errors]

    def write(self) -> None:
        code = self._catalog.csharp(find_inputs([self._path]).libraries)
        contents = {self._path.with_name("Kernels.g.cs"): code.encode()}
        refuse_to_replace_foreign(contents, "move it out of the build's folder")
        # MSBuild reads this list back, to translate again when one of the files changes.
        included = "".join(f"{path}\n" for path in self._catalog.included)
        write_files({self._path.with_name("includes.txt"): included.encode(), **contents})
