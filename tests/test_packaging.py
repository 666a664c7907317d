import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
INSTALLED_AS = {
    "cs2cu": "cs2cu",
    "translator": "translator",
    "grammar": "translator/grammar",
    "templates": "translator/templates",
}


def test_the_wheel_holds_every_file(tmp_path):
    expected = set()
    for folder, installed in INSTALLED_AS.items():
        copy = shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
        expected |= {f"{installed}/{path.relative_to(copy).as_posix()}" for path in copy.rglob("*") if path.is_file()}
    for path in (ROOT / "pyproject.toml", ROOT / "setup.py", *ROOT.glob("README*")):
        shutil.copy(path, tmp_path)
    build = [sys.executable, "-c", "from setuptools.build_meta import build_wheel; build_wheel('dist')"]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    [wheel] = (tmp_path / "dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
