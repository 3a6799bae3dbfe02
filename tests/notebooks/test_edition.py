import re

import pytest

from labkit.course.cells import originals
from labkit.course.edition import write_edition


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return write_edition(tmp_path_factory.mktemp("site")).parent


def test_every_link_leads_to_a_file_of_the_edition_and_to_its_heading(site):
    pages = {page: page.read_text("utf-8") for page in site.rglob("*.html")}
    assert 'href="docs/reference.html"' in pages[site / "index.html"]
    broken = []
    for page, text in pages.items():
        for file, anchor in re.findall(r'(?:href|src)="(?!https?:|data:)([^"#]*)#?([^"]*)"', text):
            target = (page.parent / file).resolve() if file else page
            if not target.is_file() or (anchor and f'id="{anchor}"' not in target.read_text("utf-8")):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_the_web_edition_has_every_lesson_with_pictures_and_formulas_and_needs_no_network(site):
    links = re.findall(r'href="([\w-]+)\.html"', (site / "index.html").read_text("utf-8"))
    assert links == [path.stem for path in originals() if path.stem != "index"]
    for name in links:
        page = (site / f"{name}.html").read_text("utf-8")
        assert len(re.findall(r'<img alt="[^"]+" src="data:image/png', page)) == page.count("<img") > 0
        assert "is correct (points" not in page
        assert "<script" not in page and not re.search(r'(src|href)="http', page)
        assert "$" not in page and not any("\\" in formula for formula in re.findall("<math.*?</math>", page))
