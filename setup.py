"""Lists the packages, which pyproject.toml cannot discover: grammar/ and templates/ install inside translator/."""

from setuptools import find_namespace_packages, setup

FOLDERS = {
    "cs2cu": "cs2cu",
    "translator": "translator",
    "translator.grammar": "grammar",
    "translator.templates": "templates",
}

packages = list(FOLDERS)
for package, folder in FOLDERS.items():
    packages += [f"{package}.{name}" for name in find_namespace_packages(folder, exclude=["*__pycache__"])]

setup(packages=packages)
