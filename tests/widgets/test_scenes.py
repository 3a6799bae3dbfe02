from labkit.graphics.triangle import edge, owns_edge
from labkit.widgets.scenes import SceneEditor
from labkit.widgets.triangles import SQUARE, hits

RING = "ambient: 1\nobjects: [{model: ring.obj, material: {color: [1, 0, 0]}}]"


def test_an_edit_shows_at_once_and_a_mistake_keeps_the_last_good_scene():
    view = SceneEditor(RING, (16, 16))

    def after_typing(text):
        view.editor.value = text
        view.refresh()
        return view.picture.getpixel((8, 8))

    assert after_typing(RING) == (255, 0, 0)
    assert after_typing(RING.replace("1, 0, 0", "0, 0, 1")) == (0, 0, 255)
    assert after_typing(RING.replace("color", "clor")) == (0, 0, 255)
    assert "line 2" in view.caption and "Did you mean color" in view.caption


def test_only_the_fill_rule_draws_the_lessons_square_with_64_pixels():
    counts = [hits(SQUARE, edge, rule).sum() for rule in (lambda *_: True, lambda *_: False, owns_edge)]
    assert counts == [90, 42, 64]
