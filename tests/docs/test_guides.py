"""Runs the commands of every page in docs/guide/, and compares their output with what the page shows.

CONTRIBUTING.md describes how a guide marks its code blocks.
"""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GUIDES = sorted((ROOT / "docs" / "guide").glob("*.md"))
BLOCK = re.compile(r"^```(?P<language>\w+)(?P<marks>.*)\n(?P<body>(?:.*\n)*?)```$", re.MULTILINE)


def marks(block):
    """The words after a block's language: `needs=gpu varies` gives {"needs": "gpu", "varies": ""}."""
    found = dict(word.partition("=")[::2] for word in block["marks"].split())
    assert found.keys() <= {"file", "needs", "varies"}, f"unknown mark in ```{block['language']}{block['marks']}"
    return found


def needs(block):
    return frozenset(filter(None, marks(block).get("needs", "").split(",")))


def console_blocks(text):
    return [block for block in BLOCK.finditer(text) if block["language"] == "console"]


def run(command, folder, use_gpu):
    """What a terminal would show for the command, and its exit status."""
    environment = os.environ | {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "PYTHONPATH": str(ROOT),
        "IPYTHONDIR": str(folder),
        "COLUMNS": "100",
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
        "DOTNET_NOLOGO": "1",
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
        # Build servers and unpacked packages would outlive the test.
        "MSBUILDDISABLENODEREUSE": "1",
        "UseSharedCompilation": "false",
        "NUGET_PACKAGES": str(folder / ".nuget"),
        "DOTNET_TieredCompilation": "0",  # The compiler ends too soon to gain from being recompiled.
    }
    environment.pop("FORCE_COLOR", None)
    if not use_gpu:
        environment["CUDA_VISIBLE_DEVICES"] = ""  # The output must be the same on a machine that has a GPU.
    result = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    shown = result.stdout.replace(f"{folder}{os.sep}", "")
    return "".join(line.rstrip() + "\n" for line in shown.splitlines()), result.returncode


def transcript(block, folder):
    """The body that a console block should have: each of its commands, followed by that command's output."""
    text = ""
    commands = re.findall(r"^\$ (.*)", block["body"], re.MULTILINE)
    assert commands, "a console block needs a line that starts with '$ '"
    for command in commands:
        output, status = run(command, folder, use_gpu="gpu" in needs(block))
        text += f"$ {command}\n{output}"
        if status:
            assert "varies" not in marks(block), text
            text += f"[exit status {status}]\n"
    return block["body"] if "varies" in marks(block) else text


def replay(text, folder, available):
    """The page with today's output in the blocks that need exactly `available`.

    Earlier blocks that need less are run as well, since they may make files that the later ones use.
    """
    last = max(block.start() for block in console_blocks(text) if needs(block) == available)

    def refresh(block):
        if name := marks(block).get("file"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(block["body"], encoding="utf-8")
        if block["language"] != "console" or block.start() > last or not needs(block) <= available:
            return block[0]
        return f"```console{block['marks']}\n{transcript(block, folder)}```"

    return BLOCK.sub(refresh, text)


def sessions():
    """One test for each guide and each set of needs in it, so that what cannot run here is reported as skipped."""
    for guide in GUIDES:
        for names in sorted({tuple(sorted(needs(block))) for block in console_blocks(guide.read_text("utf-8"))}):
            markers = [getattr(pytest.mark, name) for name in names]
            yield pytest.param(guide, frozenset(names), marks=markers, id="-".join([guide.stem, *names]))


@pytest.mark.parametrize(("guide", "available"), list(sessions()))
def test_a_guide_shows_what_its_commands_print(guide, available, tmp_path, golden):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    golden(replay(guide.read_text("utf-8"), tmp_path, available), guide)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_has_commands(guide):
    assert console_blocks(guide.read_text("utf-8"))


def test_replaying_replaces_stale_output_and_leaves_what_cannot_run(tmp_path):
    page = (
        "```text file=a.txt\nnew\n```\n```console needs=gpu\n$ exit 1\n```\n```console\n$ cat a.txt\n{}$ exit 3\n{}```"
    )
    assert replay(page.format("old\n", ""), tmp_path, frozenset()) == page.format("new\n", "[exit status 3]\n")
