"""Writes docs/reference.md from the signatures and docstrings of the public names: python -m tools.reference"""

import inspect
import pkgutil
from collections import defaultdict

import griffe
import griffe2md

from tools.public import ROOT, public_names

PAGE = ROOT / "docs" / "reference.md"
_OPENING = """# Reference

Every name that labkit exports, or that the manual or a lesson uses. In JupyterLab, Shift-Tab on a name shows the same.
`python -m tools.reference` writes this page from the code.
"""
_LAYOUT: griffe2md.ConfigDict = {
    "heading_level": 3,
    "inherited_members": False,
    "members_order": "source",
    "show_bases": False,
    "show_if_no_docstring": False,
    "show_object_full_path": False,
    "show_root_full_path": False,
    "show_root_members_full_path": False,
    "show_signature_annotations": True,
    "summary": False,
}


def _by_module() -> dict[str, list[str]]:
    """A class or a function that has several paths stands under the shortest."""
    modules: dict[str, list[str]] = defaultdict(list)
    seen = []
    for path in sorted(public_names(), key=lambda path: (path.count("."), path.lower())):
        module, _, name = path.rpartition(".")
        thing = pkgutil.resolve_name(path)
        if inspect.ismodule(thing) or not inspect.ismodule(pkgutil.resolve_name(module)):
            continue
        if not (callable(thing) and thing in seen):
            modules[module].append(name)
            seen += [thing] * callable(thing)
    return dict(sorted(modules.items()))


def reference() -> str:
    package = griffe.load("labkit", search_paths=[ROOT], resolve_aliases=True)
    modules = _by_module()
    parts = [_OPENING, ", ".join(f"[`{path}`](#{path.replace('.', '')})" for path in modules) + "\n"]
    for path, names in modules.items():
        loaded, read = pkgutil.resolve_name(path), package.modules_collection[path]
        parts.append(f"## `{path}`\n\n{inspect.getdoc(loaded)}\n")
        if constants := [name for name in names if not callable(getattr(loaded, name))]:
            parts.append(f"Constants: {', '.join(f'`{name}`' for name in constants)}.\n")
        parts += [griffe2md.render_object_docs(read[name], _LAYOUT) for name in names if name not in constants]
    return "\n\n".join(part.strip() for part in parts if part.strip()) + "\n"


if __name__ == "__main__":
    PAGE.write_bytes(reference().encode())
