import re
import shutil

from labkit import paths
from labkit.course import workspace
from labkit.course.cells import read_cells


def test_every_link_in_a_workspace_leads_to_a_file_in_it(tmp_path):
    workspace.create(tmp_path)
    texts = {page: page.read_text("utf-8") for page in tmp_path.glob("docs/*.md")}
    for lesson in tmp_path.glob("*.ipynb"):
        texts[lesson] = "\n".join(cell.text for cell in read_cells(lesson) if cell.kind == "markdown")
    links = [
        (file.parent / target).resolve()
        for file, text in texts.items()
        for target in re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)[)#]", text)
    ]
    assert tmp_path / "docs/apps.md" in links and tmp_path / "docs/wiring/uno.svg" in links
    assert [link for link in links if not (link.is_file() and link.is_relative_to(tmp_path))] == []


def test_an_update_refreshes_the_manual_and_keeps_what_the_student_wrote(tmp_path, monkeypatch):
    source, docs = tmp_path / "installed", tmp_path / "mine" / "docs"
    monkeypatch.setattr(paths, "DOCS", shutil.copytree(paths.DOCS, source))
    workspace.create(docs.parent)
    for name in ("maze.md", "notes.md"):
        (docs / name).write_text("mine")
    for version in ("second", "third"):
        for name in ("maze.md", "cube.md", "notes.md"):
            (source / name).write_text(version)
        (source / "trig.md").unlink(missing_ok=True)
        workspace.create(docs.parent)
        assert [(docs / name).read_text() for name in ("maze.md", "cube.md", "notes.md")] == ["mine", version, "mine"]
        assert not (docs / "trig.md").exists()
    (docs / "maze.md").unlink()
    workspace.create(docs.parent)
    assert (docs / "maze.md").read_text() == "third"


def test_a_file_called_docs_does_not_keep_the_lessons_from_the_student(tmp_path):
    (tmp_path / "docs").write_text("mine")
    assert workspace.create(tmp_path) and (tmp_path / "docs").read_text() == "mine"
