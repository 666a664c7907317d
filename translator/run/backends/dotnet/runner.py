"""Talks to the *runner*, a .NET process that compiles and runs kernels. `Server.cs` is the other end of the pipe."""

import atexit
import json
import os
import struct
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from translator.run.backends.compiled import cached_build, first_error
from translator.run.backends.dotnet.sdk import Sdk, find_sdk
from translator.run.backends.dotnet.support import support_sources
from translator.support.cache import is_intact, seal
from translator.support.errors import BackendError, LaunchError
from translator.support.memory import Region
from translator.support.writing import write_files

_LENGTH = struct.Struct("<i")
_PROGRAM = "Cs2cuRunner.dll"
_ROSLYN = ("Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll")
_SETTINGS = {"System.Globalization.Invariant": True, "System.GC.Concurrent": False, "System.Runtime.TieredPGO": False}


@cache
def runner_program() -> Path:
    """The runner's assembly, built once for each user, SDK and version of its sources."""
    sdk, sources = find_sdk(), support_sources("runner")

    def build(program: Path) -> None:
        _compile(sdk, sources, program.with_name(_PROGRAM))
        program.with_name(_PROGRAM).rename(program)

    program = cached_build("dotnet", ".dll", (sdk, sources), build)
    if not is_intact(settings := program.with_suffix(".runtimeconfig.json")):
        framework = {"name": "Microsoft.NETCore.App", "version": f"{sdk.major}.0.0-0"}
        runtime_options = {"framework": framework, "configProperties": _SETTINGS}
        write_files({settings: json.dumps({"runtimeOptions": runtime_options}).encode()})
        seal(settings)
    return program


def _compile(sdk: Sdk, sources: dict[str, str], program: Path) -> None:
    """Calls the compiler directly, since MSBuild takes several times as long and leaves servers running."""
    folder = program.parent
    for name, text in sources.items():
        (folder / Path(name).name).write_text(text, encoding="utf-8")
    references = [*sdk.reference_folder.glob("*.dll"), *(sdk.compiler_folder / name for name in _ROSLYN)]
    options = ["-nologo", "-unsafe", "-optimize", "-nullable:enable", "-nowarn:1701", "-utf8output", "-recurse:*.cs"]
    options += [f"-out:{program.name}", *(f'-reference:"{path}"' for path in references)]
    (folder / "options.rsp").write_text("\n".join(options), encoding="utf-8")
    command: list[Path | str] = [sdk.command, sdk.compiler_folder / "csc.dll", "-noconfig", "@options.rsp"]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        message = f"the .NET SDK cannot build the kernel runner: {first_error(result.stdout + result.stderr)}"
        error = BackendError(message)
        error.add_note(result.stdout)
        raise error


class Runner:
    """The runner process. It starts on the first request, and again after a kernel has crashed it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the runner)
        atexit.register(self.stop)

    def ask(self, request: dict[str, Any], regions: Sequence[Region] = ()) -> Any:
        """Sends a request and returns the reply. If that reports no problems, the written regions are updated."""
        with self._lock:
            try:
                return self._exchange(self._process or self._start(), json.dumps(request).encode(), regions)
            except (OSError, EOFError):
                self.stop()
                self._log.seek(0)
                log = self._log.read().decode(errors="replace")
                raise LaunchError(f".NET stopped: {first_error(log[:300])}") from None
            except BaseException:
                self.stop()  # It is in the middle of a reply, or of an endless loop.
                raise

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError):
                process.communicate()

    def _start(self) -> subprocess.Popen[bytes]:
        sdk = find_sdk()
        self._log.seek(0)
        self._log.truncate()
        command = [sdk.command, runner_program(), sdk.compiler_folder, sdk.reference_folder]
        # Killing it would otherwise leave its debugger's sockets behind.
        environment = {**os.environ, "DOTNET_EnableDiagnostics": "0"}
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, env=environment
        )
        return self._process

    def _exchange(self, process: subprocess.Popen[bytes], request: bytes, regions: Sequence[Region]) -> Any:
        requests, replies = process.stdin, process.stdout
        assert requests and replies

        def receive(size: int) -> bytes:
            if len(data := replies.read(size)) < size:
                raise EOFError
            return data

        requests.write(_LENGTH.pack(len(request)) + request)
        for region in regions:
            requests.write(region.bytes.data)
        requests.flush()
        reply = json.loads(receive(_LENGTH.unpack(receive(_LENGTH.size))[0]))
        for region in regions:
            if region.is_written and not reply["Problems"]:
                region.bytes.data[:] = receive(region.size)
        return reply


@cache
def shared_runner() -> Runner:
    return Runner()
