"""Finds what the host code uses that the new project does not provide."""

import re
from collections.abc import Callable, Iterator, Sequence

from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic
from translator.tools.migrate.program import UserProgram
from translator.tools.migrate.references import ADD_REFERENCE_HELP, References
from translator.tools.migrate.sources import UserFile, without_comments_and_text

_SPARSE = r"(?:GPGPU|Cuda)SPARSE|cusparse[A-Z]\w+"
_INTERNALS = r"(?:Nvcc)?CompilerOptions|CUDevicePtrEx|EmuDevicePtrEx|PTXModule|BinaryModule|SourceCodeFile"
_PROVIDED = (
    r"GPGPU|CudaGPU|EmulatedGPU|OpenCLDevice|GPGPUProperties|DeviceClassHelper|CompilerHelper|CompileProperties"
    r"|Cudafy(?:Host|Modes|Module|Translator)|GPGPU(?:FFT|BLAS|RAND)"
)
_MAKERS = r"Cudafy(?:Host|Translator|Module)\s*\.\s*(?:GetDevice|GetGPGPU|CreateDevice|Cudafy|(?:Try)?Deserialize)"
_OFTEN_UNUSED = "Cudafy.Compilers"  # Its types are reported where they are used.
_OBJECT_MEMBERS = {"ToString", "GetType", "Equals", "GetHashCode"}

_WINDOWS_ONLY = re.compile(r"System\.(Windows|Drawing|Xaml|Deployment)\b[\w.]*")
_PORTABLE_DRAWING = re.compile(r"System\.Drawing\.(PointF?|SizeF?|RectangleF?|\w*Color\w*)\b.*")
_GDI_TYPES = {"Bitmap", "Brush", "Brushes", "Font", "Graphics", "Icon", "Image", "Pen", "Pens", "SolidBrush"}
_PART_OF_DOTNET = re.compile(r"(System|Microsoft\.(CSharp|VisualBasic|Win32))\b.*")
_NO_LONGER_IN_DOTNET = re.compile(
    r"System\.(Web\.\w+|ServiceModel|Management|Runtime\.(Remoting|Caching)|Data\.SqlClient)\b.*"
)


class Coverage:
    """`support` holds the sources of our C# library. Whatever they declare counts as provided.

    So does what `others` declare, which are the files of referenced projects. Any namespace may come from a package.
    """

    def __init__(
        self, program: UserProgram, references: References, support: list[str], others: list[UserFile]
    ) -> None:
        self._program = program
        self._has_packages = bool(references.packages)
        known = [*program.files, *others]
        self._libraries = [path.read_bytes() for path in references.libraries.values()]
        library = without_comments_and_text("\n".join(support))
        self._namespaces = {name for file in known for name in file.namespaces}
        self._namespaces |= set(re.findall(r"\bnamespace ([\w.]+)", library))
        self._own_types = {type.name for file in known for _, type in file.types}
        declared = " ".join(re.findall(r"\bpublic [^(={;]*", library))
        extensions = [name for file in known for name in file.offered_names]
        self._members = {*re.findall(r"\w+", declared), *extensions, *_OBJECT_MEMBERS}
        self.findings = {file: list(self._findings_in(file)) for file in program.files}

    @property
    def missing_namespaces(self) -> list[str]:
        """Namespaces to declare empty, so that a `using` that nothing needs does not stop the build."""
        used = {name for file in self._program.files for name, _ in file.usings if re.fullmatch(r"[\w.]+", name)}
        return sorted(name for name in used if self._namespace_problem(name))

    @property
    def needs_windows(self) -> bool:
        return any(_WINDOWS_ONLY.search(file.code) for file in self._program.files)

    @property
    def needs_configuration(self) -> bool:
        return any("System.Configuration" in file.code for file in self._program.files)

    @property
    def needs_code_pages(self) -> bool:
        return any("GetEncoding" in file.words for file in self._program.files)

    def dispensable(self, codes: Sequence[MigrateCode], users: list[UserFile]) -> list[UserFile]:
        """Returns the files that have one of these findings and that the rest of the program never mentions.

        `users` are the files of the projects that refer to this one.
        """
        troubled = [file for file, items in self.findings.items() if any(item.code in codes for item in items)]
        spare = [file for file in troubled if file.types and not file.entry_classes]
        needed = [*users, *(file for file in self._program.files if file not in spare)]
        # All of a library may be used from outside, and top-level statements may stand beside any type.
        if not (users if self._program.is_library else any(file.entry_classes for file in self._program.files)):
            return []
        for user in needed:
            named = [file for file in spare if file.offered_names & user.words]
            spare = [file for file in spare if file not in named]
            needed += named
        return spare

    def _findings_in(self, file: UserFile) -> Iterator[Diagnostic]:
        for name, span in file.usings:
            is_harmless = name == _OFTEN_UNUSED or (name == "System.Drawing" and _GDI_TYPES.isdisjoint(file.words))
            problem = None if is_harmless else self._namespace_problem(name)
            if problem and not (self._has_packages and problem[0] is MigrateCode.OUTSIDE_REFERENCE):
                yield problem[0].at(span, problem[1], problem[2])
        imported = {span.start for _, span in file.usings}
        reported = set()  # A designer's file names the same library on every line.
        for match in _WINDOWS_ONLY.finditer(file.code):
            if match.start() not in imported and match[1] not in reported and not _PORTABLE_DRAWING.fullmatch(match[0]):
                reported.add(match[1])
                yield MigrateCode.WINDOWS_ONLY.at(file.span(match), f"{match[0]} exists only on Windows")
        for match in re.finditer(r"\b(?:eGPUType|eArchitecture)\s*\.\s*OpenCL\w*", file.code):
            if not file.code[max(0, match.start() - 80) : match.start()].rstrip().endswith(("==", "!=", "case")):
                yield MigrateCode.OPENCL.at(file.span(match), "this asks for OpenCL, and gets CUDA")
        threads = "|".join(["CurrentThread", *_variables(file, "Thread", r"new\s+Thread")])
        dropped = ["BinaryFormatter", r"(?<=AppDomain\.)CreateDomain", rf"(?:{threads})\.(?:Abort|Suspend|Resume)"]
        if "Windows" not in file.words:  # A window's BeginInvoke still works.
            dropped.append("BeginInvoke")
        for match in re.finditer(rf"\b(?:{'|'.join(dropped)})\b", file.code):
            yield MigrateCode.DROPPED_FROM_DOTNET.at(file.span(match), f"{match[0]} throws on today's .NET")
        if any(word.startswith("Cudafy") for word in file.words):
            yield from self._uncovered_calls(file)

    def _namespace_problem(self, name: str) -> tuple[MigrateCode, str, str] | None:
        if any(known == name or known.endswith(f".{name}") for known in self._namespaces):
            return None
        if _WINDOWS_ONLY.fullmatch(name):
            return MigrateCode.WINDOWS_ONLY, f"{name} exists only on Windows", ""
        if name.partition(".")[0] == "Cudafy":
            return MigrateCode.UNCOVERED_CALL, f"CUDAfy's namespace {name} is not covered", ""
        is_provided = _PART_OF_DOTNET.fullmatch(name) and not _NO_LONGER_IN_DOTNET.fullmatch(name)
        # An assembly holds each of its namespaces as a string that ends in a zero.
        if is_provided or any(f"{name}\0".encode() in library for library in self._libraries):
            return None
        return MigrateCode.OUTSIDE_REFERENCE, f"{name} is part of neither .NET nor CUDAfy", ADD_REFERENCE_HELP

    def _uncovered_calls(self, file: UserFile) -> Iterator[Diagnostic]:
        uncovered = f"{_SPARSE}|{_INTERNALS}"
        for match in re.finditer(rf"\b({uncovered})\b(\s*\.\s*\w+)?", file.code):
            if match[1] not in self._own_types:
                yield _not_covered(file, match)
        sparse = _variables(file, _SPARSE, rf"(?:{_SPARSE})\s*\.\s*Create")
        yield from _uses_of_members(file, sparse, lambda _: True)
        owners = [_PROVIDED, *_variables(file, _PROVIDED, _MAKERS)]
        yield from _uses_of_members(file, owners, lambda member: member not in self._members)


def _variables(file: UserFile, types: str, makers: str) -> list[str]:
    """Returns the variables that are declared with one of `types`, or assigned the result of one of `makers`."""
    declared = re.findall(rf"\b(?:{types})\s+(\w+)\s*[=;,)]", file.code)
    assigned = re.findall(rf"\b(\w+)\s*=\s*(?:{makers})\s*\((?:[^()]|\([^()]*\))*\)\s*[;)]", file.code)
    return sorted({*declared, *assigned})


def _uses_of_members(file: UserFile, owners: list[str], is_missing: Callable[[str], bool]) -> Iterator[Diagnostic]:
    for match in re.finditer(rf"\b(?:{'|'.join(owners)})\s*\.\s*(\w+)", file.code) if owners else ():
        if is_missing(match[1]):
            yield _not_covered(file, match)


def _not_covered(file: UserFile, match: re.Match[str]) -> Diagnostic:
    name = "".join(match[0].split())
    return MigrateCode.UNCOVERED_CALL.at(file.span(match), f"CUDAfy's {name} is not covered")
