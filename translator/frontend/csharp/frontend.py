"""The entry to the C# front end: takes paths, finds the methods marked `[Cudafy]`, and returns a Program of IR kernels.

Each kernel is translated by itself, so an error in one does not stop the others.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from translator.frontend.csharp import attributes, marshalled_arrays, project
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import Catalog, Definition, find_attribute, find_attributes
from translator.frontend.csharp.compilation import Compilation
from translator.frontend.csharp.constraints import broken_constraint
from translator.frontend.csharp.host_signature import host_signature, suffix_of
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.resolver import Member, plain_type
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.program import KernelOutcome, Program
from translator.ir import nodes as ir
from translator.ir.depth import with_deep_stack
from translator.ir.reach import Reach
from translator.ir.source import Source
from translator.ir.symbols import Global
from translator.support.codes.csharp import CSharpCode
from translator.support.codes.program import ProgramCode
from translator.support.diagnostics import Diagnostic, TranslationError, in_source_order


def read_program(
    paths: Sequence[Path], defines: Sequence[str] = (), texts: dict[Path, Source] | None = None
) -> Program:
    return read_found(project.find_inputs(paths), defines, texts)


@with_deep_stack
def read_found(inputs: project.Inputs, defines: Sequence[str], texts: dict[Path, Source] | None = None) -> Program:
    units, diagnostics = project.units_of(inputs, defines, texts)
    catalog = Catalog(units)
    compilation = Compilation(catalog)
    order = {unit.source: number for number, unit in enumerate(units)}
    marked = [member for definition in catalog.input_definitions() for member in _marked_members(definition)]
    marked = [member for member in marked if not member.imports.unit.is_reference]
    marked.sort(key=lambda member: (order[member.declaration.span.source], member.declaration.span.start))
    outcomes = [_translate(compilation, member, types) for member in marked for types in _type_lists(member)]
    kernels = list(filter(None, outcomes))
    for kernel in kernels:
        _add_warnings(compilation, kernel)
    near_misses = [] if kernels else list(_near_misses(marked))
    cuda_folders = list(dict.fromkeys(path.parent for path in inputs.cuda_files))
    constant_memory = list(_constant_memory(compilation, marked))
    read = {*compilation.resolver.sources_read, *(kernel.span.source for kernel in kernels)}
    paths_read = {source.path for source in read if not source.is_library}
    names_sought = compilation.resolver.names_sought | {member.owner.definition.name for member in marked}
    return Program(kernels, constant_memory, diagnostics, near_misses, cuda_folders, paths_read, names_sought)


def _add_warnings(compilation: Compilation, kernel: KernelOutcome) -> None:
    """Runs after all kernels are checked, because only then is it known which code is not the host's."""
    if kernel.function:
        reach = Reach([kernel.function])
        warnings = [
            *compilation.statics.warnings_for(reach.globals),
            *marshalled_arrays.copies_that_matter(compilation, reach),
        ]
        kernel.diagnostics = in_source_order([*kernel.diagnostics, *warnings])


def _near_misses(marked: list[Member]) -> Iterator[Diagnostic]:
    """Explains, for an input with no kernel, why each marked method is not one."""
    for method, *_ in marked:
        if not isinstance(method, syntax.MethodDeclaration) or method.result is None:
            continue
        if "Device" in attributes.words_of(find_attribute(method, "Cudafy")):
            reason, help = "is marked `eCudafyType.Device`", "mark it plain [Cudafy], or call it from a kernel"
        elif "async" in method.modifiers:
            reason, help = "is `async`", "make it a plain `static void` method"
        elif method.result.span.text != "void":
            reason, help = (
                "returns a value",
                "make it `void` and store the result in an array, or call it from a kernel",
            )
        elif "static" not in method.modifiers:
            reason, help = "is not static", "add `static`"
        else:
            reason, help = "is generic or takes a reference", "call it from a kernel, or add `[CudafyFor(typeof(...))]`"
        message = f"no kernels found: `{method.name}` {reason}, so it is a device function"
        yield ProgramCode.NO_KERNELS.at(method.span, message, help)


def _marked_members(definition: Definition) -> Iterator[Member]:
    for declaration, imports in definition.declarations:
        if find_attribute(declaration, "Cudafy") or find_attribute(declaration, "CudafyDummy"):
            yield Member(declaration, plain_type(definition), imports)


def _constant_memory(compilation: Compilation, marked: list[Member]) -> Iterator[Global]:
    for member in marked:
        if isinstance(member.declaration, syntax.FieldDeclaration) and member.is_static:
            # A field that cannot be translated matters only to a kernel that reads it.
            with suppress(TranslationError):
                value = compilation.statics.value(member, member.declaration.span).expr
                if isinstance(value, ir.GlobalName) and value.symbol.host_writable:
                    yield value.symbol


def _type_lists(member: Member) -> Sequence[syntax.Attribute | None]:
    return find_attributes(member.declaration, "CudafyFor") or (None,)


def _translate(compilation: Compilation, member: Member, types: syntax.Attribute | None) -> KernelOutcome | None:
    """Translates a marked member. Returns None if it is not a kernel, but a field or a device function, for example.

    `types` is the `[CudafyFor]` that gives a generic kernel its type arguments.
    """
    declaration = member.declaration
    if not isinstance(declaration, syntax.MethodDeclaration):
        return None
    outcome = KernelOutcome(declaration.name, member.owner.qualified_name, declaration.span, None)
    outcome.file_comment = member.imports.unit.comment
    try:
        method = _kernel_method(compilation, member, declaration, has_types=types is not None)
        if method is None:
            return None
        if types:
            method = _instantiated(method, types)
            outcome.name += suffix_of(method)
        outcome.host_signature = host_signature(method)
        instance = compilation.instance(method, None, declaration.span, is_kernel=True)
        if types:
            instance.function.name, instance.function.span = outcome.name, types.span
        outcome.diagnostics = compilation.diagnostics_from(instance)
        if not any(found.is_error for found in outcome.diagnostics):
            outcome.function = instance.function
    except TranslationError as error:
        outcome.diagnostics = error.diagnostics
    outcome.diagnostics = in_source_order(outcome.diagnostics)
    return outcome


def _kernel_method(
    compilation: Compilation, member: Member, declaration: syntax.MethodDeclaration, *, has_types: bool
) -> Method | None:
    words = attributes.words_of(find_attribute(declaration, "Cudafy") or find_attribute(declaration, "CudafyDummy"))
    is_void = isinstance(declaration.result, syntax.KeywordType) and declaration.result.keyword == "void"
    owner = member.owner.definition

    def refused(problem: str, help: str) -> TranslationError:
        return CSharpCode.BAD_KERNEL.refusal(declaration.span, f"the kernel `{declaration.name}` {problem}", help)

    if "Struct" in words or "Constant" in words:
        raise refused("is marked as a struct or a constant", "write [Cudafy], or [Cudafy(eCudafyType.Device)]")
    is_demanded = "Global" in words or has_types
    if not is_demanded and ("Device" in words or not is_void):
        return None
    if not is_void:
        raise refused("returns a value", "make it `void`, and store the result in an array")
    if not member.is_static:
        if not is_demanded and (owner.kind == "struct" or owner.attribute("Cudafy")):
            return None
        raise refused("is not static", "add `static`")
    method = compilation.method(member)
    outer_types = [outer.definition.declaration for outer in member.site.owners()]
    is_in_generic_type = any(outer.type_parameters for outer in outer_types)
    is_generic = is_in_generic_type or (declaration.type_parameters and not has_types)
    takes_references = any(item.modifiers & {"ref", "out", "in"} for item in method.written_parameters)
    if is_generic or takes_references:
        if not is_demanded and _is_called(compilation, declaration.name):
            return None
        if is_in_generic_type:
            raise refused("is generic", "call it from a kernel with fixed types, marking it eCudafyType.Device")
        if is_generic:
            raise refused("is generic", "add a `[CudafyFor(typeof(float))]` for each list of type arguments")
        raise refused("has a `ref` or `out` parameter", "use an array of one element, or mark it eCudafyType.Device")
    return method


def _instantiated(kernel: Method, types: syntax.Attribute) -> Method:
    def refused(problem: str, help: str) -> TranslationError:
        return CSharpCode.BAD_KERNEL.refusal(types.span, f"the kernel `{kernel.name}` {problem}", help)

    def arguments_of(attribute: syntax.Attribute) -> tuple[cs.CsType, ...]:
        given = attributes.arguments_of(attribute)
        written = [item.type for item in given if isinstance(item, syntax.TypeOperator) and item.keyword == "typeof"]
        if not written or not len(given) == len(written) == len(kernel.type_parameters):
            count = len(kernel.type_parameters)
            raise refused(f"has {count} type parameter{'s' * (count != 1)}", "give `CudafyFor` one `typeof` for each")
        return kernel.resolver.types(written, kernel.site)

    marks, arguments = find_attributes(kernel.declaration, "CudafyFor"), arguments_of(types)
    if arguments in map(arguments_of, marks[: marks.index(types)]):
        raise refused("is given these types twice", "remove one `CudafyFor`")
    method, bound = kernel.instantiate(arguments), dict(zip(kernel.type_parameters, arguments, strict=True))
    if broken := broken_constraint(method.resolver, method.declaration.constraints, bound, method.site):
        raise refused(broken, "give it another type")
    return method


def _is_called(compilation: Compilation, name: str) -> bool:
    """Whether the input's text seems to call the method, which shows that it is meant as a helper and not a kernel."""
    call = re.compile(rf"\b{re.escape(name)}\s*[(<]")
    return sum(len(call.findall(unit.source.text)) for unit in compilation.resolver.catalog.units) > 1
