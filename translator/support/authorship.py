"""Tells the files that cs2cu wrote from the user's own, which only an explicit name on the command line may replace.

The test is by content, so that it holds after a folder is copied or cloned, and for the files of earlier versions.
"""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from translator.support.errors import RunError
from translator.support.seal import has_broken_seal, has_seal, unsealed

NPY_PADDING = b" " * 256 + b"\n"
"""Ends the header of our .npy files. The format allows any padding, and NumPy's own is always shorter."""

PNG_SOFTWARE = "cs2cu"

CAPTURED = "Captured by cs2cu, which replaces this file unless this comment is changed"
"""The `about` of each case that `capture` writes."""

COMPILED_MARK = b"// Written by cs2cu.\n"
"""Ends our .ptx and .cubin files, which are otherwise like nvcc's. A cubin's headers say where its own content ends."""

_NPY_HEADER = re.compile(rb"(?s:\x93NUMPY.{6}).*" + NPY_PADDING)
_NOTICE = re.compile(rb"\W*(Written|Generated) by cs2cu\b")
_HOST_SECTION = b"#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)\n"
_CONDITIONAL = re.compile(rb"^#(if|endif)", re.M)
_LAUNCHER = re.compile(rb'^extern "C"\s+cudaError_t\s+launch_\S+\(\s*dim3 \w+,\s+dim3 \w+,\s+cudaStream_t ', re.M)
_SETTER = re.compile(rb"^(extern \"C\" cudaError_t |namespace cs2cu::for_)set_\w+", re.M)
_KERNEL_OR_MAIN = re.compile(
    rb"^(?:int(?= main\()|[\w\" <>]*__global__ void)\s+(?:__launch_bounds__\([^()]*\)\s+)?(\w+)\([^(){};]*\)\s*\{", re.M
)
_WORD = re.compile(rb"\w+")
_INCLUDE = re.compile(rb'^\s*#\s*include\s*"(.+)"', re.M)
_COMMENT = re.compile(rb"//.*|/\*(?s:.*?)\*/")
_FUNCTION_OR_MACRO = re.compile(rb"__global__|__device__|\)[^;(){]*\{|^\s*#\s*(define|pragma|if)", re.M)
_IR_KERNEL = re.compile(rb"^(kernel|external) \S+\(.*\) -> void$", re.M)
_COMPILER = re.compile(rb"Cuda compilation tools, release [\w., ]+")
_PTX_KERNEL = re.compile(rb"\.entry\s+([^\s(]+)")
_CUBIN_KERNEL = re.compile(rb"\0\.nv\.constant0\.([^\0]+)")


def refuse_to_replace_foreign(contents: Mapping[Path, bytes], advice: str) -> None:
    """`contents` is what is about to be written, under names that cs2cu chose."""
    if edited := [str(path) for path, new in contents.items() if is_edited(path, new)]:
        raise RunError(f"cs2cu will not replace {', '.join(edited)}, which has been edited; {advice}")
    if foreign := [str(path) for path, new in contents.items() if is_foreign(path, new)]:
        raise RunError(f"cs2cu did not write {', '.join(foreign)}, and will not replace it; {advice}")


def is_edited(path: Path, new: bytes) -> bool:
    """Whether cs2cu sealed the file, and writing `new` there would undo what someone has changed since."""
    text = _as_written(path.read_bytes()) if path.is_file() else b""
    return has_broken_seal(text) and unsealed(text) != unsealed(new)


def is_foreign(path: Path, new: bytes) -> bool:
    """Whether writing `new` there would destroy something that cs2cu did not write."""
    if not path.is_file():
        return path.exists()
    old = path.read_bytes()
    text = _as_written(old)
    if has_seal(text):
        return is_edited(path, new)
    if old == new or not text.strip() or _NOTICE.match(text):
        return False
    match path.suffix.lower():
        case ".cu":
            return _has_added_code(text) if _launchers(text) else not _only_includes_kernels(text, new)
        case ".ir":
            return not _IR_KERNEL.search(text)
        case ".ptx":
            return not _is_our_build(_PTX_KERNEL, text, new)
        case ".cubin":
            return not _is_our_build(_CUBIN_KERNEL, old, new)
        case ".npy":
            return not _NPY_HEADER.match(old)
        case ".json":
            return not 0 < text.count(f'"about": "{CAPTURED}"'.encode()) == text.count(b'"kernel":')
        case ".png":
            return f"tEXtSoftware\0{PNG_SOFTWARE}".encode() not in old
    return True


def npy_bytes(array: Any) -> bytes:
    """NumPy's file, with the padding by which a later run knows that it may replace it."""
    import numpy  # Most commands that write files do not need it.

    buffer = io.BytesIO()
    numpy.save(buffer, array)
    data = buffer.getvalue()
    # The magic string and the version take 8 bytes. The header's length follows, and is wider after version 1.
    start = 10 if data[6] == 1 else 12
    end = start + int.from_bytes(data[8:start], "little")
    header = data[start : end - 1] + NPY_PADDING
    return data[:8] + len(header).to_bytes(start - 8, "little") + header + data[end:]


def has_tuned_kernels(cuda: bytes) -> bool:
    """Whether a .cu of ours has a launcher that chooses among several kernels."""
    text = _as_written(cuda)
    return 0 < _launchers(text) < text.rpartition(_HOST_SECTION)[2].count(b"<<<")


def _has_added_code(text: bytes) -> bool:
    """What shows even without a seal: `main`, a kernel that no launcher names, or code after the host section."""
    device_code, _, host_code = text.rpartition(_HOST_SECTION)
    if not set(_KERNEL_OR_MAIN.findall(device_code)) <= set(_WORD.findall(host_code)):
        return True
    depth = 1
    for directive in _CONDITIONAL.finditer(host_code):
        depth += 1 if directive[1] == b"if" else -1
        if depth == 0:
            return b"{" in host_code[directive.end() :]
    return False


def _launchers(text: bytes) -> int:
    _, found, host_code = text.rpartition(_HOST_SECTION)
    return len(_LAUNCHER.findall(host_code)) if found else 0


def _only_includes_kernels(text: bytes, new: bytes) -> bool:
    """Where all kernels are hand-written, our file has no launcher: only their includes, types and constant memory."""
    included = set(_INCLUDE.findall(text))
    if not included or not included <= set(_INCLUDE.findall(new)):
        return False
    changed = b"\n".join(paragraph for paragraph in text.split(b"\n\n") if paragraph not in new)
    return _share(_SETTER, text, new) or not _FUNCTION_OR_MACRO.search(_COMMENT.sub(b"", changed))


def _is_our_build(kernel: re.Pattern[bytes], old: bytes, new: bytes) -> bool:
    """Version 0.1.0 left no mark. Its files are known by a kernel's name, and by the compiler's exact version."""
    is_same_compiler = _COMPILER.findall(old) == _COMPILER.findall(new)
    return old.endswith(COMPILED_MARK) or (is_same_compiler and _share(kernel, old, new))


def _share(name: re.Pattern[bytes], first: bytes, second: bytes) -> bool:
    return not set(name.findall(first)).isdisjoint(name.findall(second))


def _as_written(data: bytes) -> bytes:
    """Undoes what editors, git and shells do to text. Without its zeros, UTF-16 reads as ASCII."""
    return data.replace(b"\0", b"").replace(b"\r\n", b"\n").lstrip(b"\xef\xbb\xbf\xff\xfe")
