import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_the_examples_in_the_language_page_run(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/language.md").read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "examples.py").write_text("\n".join(blocks), encoding="utf-8")
    assert runpy.run_path(str(tmp_path / "examples.py"))["cost"].cycles.min() > 8


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_every_link_within_the_project_leads_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
