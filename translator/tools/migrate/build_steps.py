"""Finds the commands that a project's own build ran, which the new project does not run."""

from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from translator.frontend.csharp.msbuild.evaluation import parse_project
from translator.ir.source import whole_file
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic

_CUDAFYS_TRANSLATOR = "cudaycl"
_HELP = "if the program needs what it makes, add a target to Extra.props, beside the new project"


def lost_build_steps(project: Path) -> list[Diagnostic]:
    steps = [(_name_of_step(element), element) for element in parse_project(project).iter()]
    names = [name for name, step in steps if name and _CUDAFYS_TRANSLATOR not in tostring(step, "unicode").lower()]
    return [
        MigrateCode.BUILD_STEP.at(whole_file(project), f"{name} is not carried over", _HELP)
        for name in dict.fromkeys(names)
    ]


def _name_of_step(element: Element) -> str:
    if _tag(element) in ("PreBuildEvent", "PostBuildEvent") and (element.text or "").strip():
        return f"the {_tag(element)}"
    if _tag(element) == "Target" and any(_tag(task) in ("Exec", "Copy") for task in element):
        return f"the target {element.get('Name')}"
    return ""


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
