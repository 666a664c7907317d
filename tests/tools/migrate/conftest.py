from pathlib import Path

import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Moves to an empty folder, and returns a function that writes files there."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    return write
