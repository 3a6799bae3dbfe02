"""The manual, as it goes with the lessons: in a folder `docs` beside them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from labkit import paths
from labkit.outputs import write_folder
from labkit.writing import WriteError

FOLDER = "docs"


def pages() -> dict[str, str]:
    """Each page's Markdown, by its path from the lessons."""
    files = sorted(paths.DOCS.glob("*.md"))
    return {f"{FOLDER}/{file.name}": _anchored(_relinked(file.read_text(encoding="utf-8"))) for file in files}


def pictures() -> dict[str, bytes]:
    """Those that the pages show, by their paths from the lessons."""
    names = {name for text in pages().values() for name in re.findall(r"\]\(([\w/-]+\.(?:png|svg|gif|jpg))\)", text)}
    return {f"{FOLDER}/{name}": (paths.DOCS / name).read_bytes() for name in sorted(names)}


def _relinked(text: str) -> str:
    """The lessons are one folder up, and the rest of the repository is not there."""
    text = re.sub(r"\[([^\]]+)\]\(\.\./(?!notebooks/)[^)]*\)", r"\1", text)
    return text.replace("](../notebooks/", "](../")


def _anchored(text: str) -> str:
    """Links name a heading as GitHub does, and JupyterLab has another way. So each heading gets GitHub's anchor."""

    def anchored(match: re.Match[str]) -> str:
        if not match["words"]:  # a block of code, whose comments are no headings
            return match[0]
        anchor = re.sub(r"[^\w -]", "", match["words"].lower()).replace(" ", "-")
        return f'<a id="{anchor}"></a>\n\n{match[0]}'

    return re.sub(r"(?m)^```(?s:.*?)^```|^##+ (?P<words>.+)", anchored, text)


def write_tree(folder: Path, files: Mapping[str, bytes], skip_edited: bool = False) -> None:
    """As `write_folder`, for names that may start with folders."""
    folders: dict[PurePosixPath, dict[str, bytes]] = defaultdict(dict)
    for name, data in files.items():
        path = PurePosixPath(name)
        folders[path.parent][path.name] = data
    for inner, contents in folders.items():
        write_folder(folder / inner, contents, skip_edited=skip_edited)


def refresh(workspace: Path) -> None:
    """Bring a workspace's manual up to date, but for the files that its owner has changed."""
    with suppress(WriteError):  # the lessons must open even so, as when `docs` is a file of the student's
        write_tree(workspace, {name: text.encode() for name, text in pages().items()} | pictures(), skip_edited=True)
