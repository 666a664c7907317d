"""Stands in for zig.exe under Wine, by running the same release of Zig for Linux with Windows as its target.

zig.exe runs there only after adapt-zig, and then takes too long for CI over the hundreds of files of its C library.
Usage, under Wine: python zig_outside_wine.py LINUX_ZIG cc COMPILER_ARGUMENT...
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from translator.run.backends.cpu.compiler import find_compiler

PATIENCE_SECONDS = 900
"""The first build also compiles Zig's libraries for Windows, which takes minutes on a busy machine."""


def on_linux(word: str) -> str:
    return word.replace("Z:", "").replace("C:", f"{os.environ['WINEPREFIX']}/drive_c").replace("\\", "/")


del os.environ["CXX"]
zig_exe, *flags = find_compiler()
assert Path(zig_exe).is_file()
linux_zig, _, *arguments = map(on_linux, sys.argv[1:])
command = shlex.join([linux_zig, *flags, "-target", "x86_64-windows-gnu", *arguments])

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "run").write_bytes(
        f"cd {shlex.quote(on_linux(folder))}; {command} >out 2>err; echo $? >s; mv s status".encode()
    )
    # Wine can start a Linux program, but cannot wait for it.
    with suppress(OSError):
        subprocess.Popen(["Z:/bin/sh", on_linux(f"{folder}/run")])
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not Path(folder, "status").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    sys.stdout.buffer.write(Path(folder, "out").read_bytes())
    sys.stderr.buffer.write(Path(folder, "err").read_bytes())
    status = int(Path(folder, "status").read_text())
sys.exit(status)
