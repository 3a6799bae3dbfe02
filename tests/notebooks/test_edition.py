import re

from labkit.course.cells import originals
from labkit.course.edition import write_edition


def test_the_web_edition_has_every_lesson_with_pictures_and_formulas_and_needs_no_network(tmp_path):
    links = re.findall(r'href="([\w-]+)\.html"', write_edition(tmp_path).read_text("utf-8"))
    assert links == [path.stem for path in originals() if path.stem != "index"]
    for name in links:
        page = (tmp_path / f"{name}.html").read_text("utf-8")
        assert len(re.findall(r'<img alt="[^"]+" src="data:image/png', page)) == page.count("<img") > 0
        assert "is correct (points" not in page
        assert "<script" not in page and not re.search(r'(src|href)="http', page)
        assert "$" not in page and not any("\\" in formula for formula in re.findall("<math.*?</math>", page))
