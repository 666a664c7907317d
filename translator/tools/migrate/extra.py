"""Extra.props, where the user keeps settings of their own for a new project."""

import re
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Comment, Element, indent, tostring

from translator.frontend.csharp.msbuild.evaluation import parse_project

EXTRA = "Extra.props"

_SHARED_ITEM = re.compile(r"(\w*Reference|Using|Cs2cu\w+)", re.IGNORECASE)
_PROGRAMS_OWN = re.compile(
    r"Output\w+|OutDir|AssemblyName|RootNamespace|StartupObject|App\w+|Publish\w+|SelfContained|Run\w+", re.IGNORECASE
)
_OWN_FOLDER = re.compile(r"\$\((MSBuildThisFileDirectory|MSBuildProjectDirectory|ProjectDir)\)[\\/]?", re.IGNORECASE)


def copy_for_library(path: Path) -> bytes:
    """The references and settings of a program's file, for a library in a folder below it. Raises TranslationError."""
    copy = Element("Project")
    copy.append(Comment(" These come from the program's Extra.props. This file is yours: migrate never replaces it. "))
    original = parse_project(path)
    for element in original.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.text = _OWN_FOLDER.sub(r"$(\1)/../", element.text or "")
        element.attrib = {name: _OWN_FOLDER.sub(r"$(\1)/../", text) for name, text in element.attrib.items()}
    for group in original:
        if group.tag == "PropertyGroup":
            group[:] = [setting for setting in group if not _PROGRAMS_OWN.fullmatch(setting.tag)]
        elif group.tag == "ItemGroup":
            group[:] = [_moved(item) for item in group if _SHARED_ITEM.fullmatch(item.tag) or "Remove" in item.attrib]
        if group.tag in ("PropertyGroup", "ItemGroup") and len(group):
            copy.append(group)
    indent(copy)
    return f"{tostring(copy, encoding='unicode')}\n".encode()


def _moved(item: Element) -> Element:
    """MSBuild takes an item's paths from the project's folder."""
    names_a_package = item.tag in ("PackageReference", "FrameworkReference", "Using")
    for name, text in item.attrib.items():
        is_path = not names_a_package and (item.tag != "Reference" or text.lower().endswith((".dll", ".exe")))
        if is_path and name in ("Include", "Remove", "HintPath"):
            item.set(name, _from_below(text))
    for hint in item.iter("HintPath"):
        hint.text = _from_below(hint.text or "")
    return item


def _from_below(paths: str) -> str:
    names = [name.strip() for name in paths.split(";") if name.strip()]
    return ";".join(name if name[0] in "$@" or PureWindowsPath(name).root else f"../{name}" for name in names)
