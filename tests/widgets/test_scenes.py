from labkit.widgets.scenes import SceneEditor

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
