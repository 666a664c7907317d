"""Runs a program as `python` would, with `cs2cu.cuda` in the place of `numba.cuda`."""

import gc
import runpy
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from cs2cu import cuda
from translator.frontend.python.host.symbols import TYPES
from translator.frontend.python.live.libraries import TypeName, device_name
from translator.frontend.python.live.sources import remember_generated_code
from translator.support.diagnostics import TranslationError
from translator.support.errors import InternalError, RunError
from translator.support.reading import read_bytes

_USUAL_GC_THRESHOLD = 700
_MODULES = {
    "numba.cuda": cuda,
    "numba.cuda.random": cuda.random,
    "numba.cuda.args": cuda.args,
    "numba.cuda.cg": cuda.cg,
    "numba.cuda.fp16": cuda.fp16,
    "numba.cuda.bf16": cuda.bf16,
    # numba-cuda has no other import for its 8-bit floats, nor for the name `nv_bfloat16`.
    "numba.cuda._internal.cuda_bf16": cuda.bf16,
    "numba.cuda._internal.cuda_fp8": cuda.fp8,
    "numba.cuda.libdevice": cuda.libdevice,
    "numba.cuda.cudadrv": cuda.cudadrv,
    "numba.cuda.cudadrv.driver": cuda.cudadrv.driver,
    "numba.cuda.cudadrv.error": cuda.cudadrv.error,
    "numba.cuda.cudadrv.runtime": cuda.runtime,
    "numba.cuda.cudadrv.devicearray": cuda.devicearray,
    "numba.cuda.dispatcher": cuda.dispatcher,
}
_NUMBAS_OWN = {"types": "types", "extending": "extending", "errors": "core.errors", "core": "core"}
"""The modules below `numba.cuda` that are numba-cuda's copies of Numba's own."""
_NUMBAS_OWN |= {"core.errors": "core.errors", "core.config": "core.config"}


def run_program(script: Path, words: Sequence[str]) -> bool:
    """Returns whether it succeeded. This takes over the process, and is not undone."""
    read_bytes(script)  # Refuses a file that cannot be read, as the other commands do.
    sys.argv = [str(script), *words]
    sys.path.insert(0, str(script.resolve().parent))
    _replace_numba_cuda()
    remember_generated_code()
    gc.set_threshold(_USUAL_GC_THRESHOLD)
    path = str(script.absolute())
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as exit:
        if exit.code is not None and not isinstance(exit.code, int):
            print(exit.code, file=sys.stderr)
        return exit.code in (None, 0)
    except InternalError:
        raise
    except (TranslationError, RunError) as error:
        print(f"error: {error}" if isinstance(error, RunError) else error, file=sys.stderr)
        for frame in [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path][-1:]:
            print(f"  reached from {script}:{frame.lineno}", file=sys.stderr)
        return False
    except Exception as error:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename != path:
            trace = trace.tb_next
        traceback.print_exception(type(error), error, trace)
        lacks_numba = isinstance(sys.modules.get("numba"), _TypesOnly)
        if lacks_numba and isinstance(error, ImportError | AttributeError) and "numba" in str(error):
            print("  help: only Numba's types and `cuda` work without it; run pip install numba", file=sys.stderr)
        return False
    finally:
        sys.stdout.flush()
    return True


def _replace_numba_cuda() -> None:
    if not find_spec("numba"):
        sys.modules["numba"] = sys.modules["numba.types"] = stand_in = _TypesOnly("numba")
        stand_in.__spec__ = ModuleSpec("numba", None)
    numba = import_module("numba")
    vars(numba)["cuda"] = cuda
    sys.modules.update(_MODULES)
    sys.meta_path.insert(0, _NoOtherModules())
    for name in ["types"] if isinstance(numba, _TypesOnly) else _NUMBAS_OWN:
        vars(cuda)[name] = sys.modules[f"numba.cuda.{name}"] = import_module(f"numba.{_NUMBAS_OWN[name]}")
    for name in [name.removeprefix("cuda.") for name in TYPES if name.rpartition(".")[0] == "cuda"]:
        vars(cuda)[name] = getattr(numba.types, name, getattr(cuda, name))
    vars(numba.types).setdefault("bfloat16", cuda.bfloat16)  # Only numba-cuda's copy of the module has it.


class _NoOtherModules:
    """numba-cuda's own finder would recurse without end in search of a module that we lack."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "numba.cuda.vectorizers":
            message = "@vectorize and @guvectorize for a GPU are not supported; write a kernel for the elements"
            raise ModuleNotFoundError(message, name=name)
        if name.startswith("numba.cuda."):
            raise ModuleNotFoundError(f"cs2cu.cuda stands in for numba.cuda, and has no module '{name}'", name=name)


class _TypesOnly(ModuleType):
    """Stands in for Numba where that is not installed."""

    def __getattr__(self, name: str) -> object:
        if name in ("types", "config"):
            return self if name == "types" else cuda.config
        if not isinstance(found := device_name(f"numba.{name}"), TypeName):
            raise AttributeError(f"module 'numba' has no attribute '{name}'")
        return found
