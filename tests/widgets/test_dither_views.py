"""Lesson 04's views, and the picture that a student uploads."""

from datetime import datetime

import pytest
from PIL import Image

from labkit.widgets.dither import Pictures
from labkit.widgets.toolkit import collage
from tests.widgets.viewer import Viewer


def upload(view, grey):
    content = collage.encoded(Image.new("L", (128, 64), grey), "PNG")
    file = {"name": "flat.png", "type": "image/png", "size": len(content), "last_modified": datetime.now()}
    view.controls[0].value = (file | {"content": memoryview(content)},)


@pytest.fixture
def views():
    shared = Pictures()
    return [shared.dithered_by(lambda greys: greys > 127, first=first, alt="") for first in ("still life", "ramp")]


def test_an_upload_shows_in_its_own_view_and_is_only_offered_in_the_others(views):
    first, later = views
    upload(first, 255)
    assert Viewer(first).ask()["caption"].startswith("Mean grey: 100.0%")
    assert Viewer(later).ask()["caption"].startswith("Mean grey: 50.0%")
    later.named["picture"].value = "your picture"
    assert later.caption.startswith("Mean grey: 100.0%")


def test_a_second_upload_replaces_the_first_at_once(views):
    viewer = Viewer(views[0])
    viewer.ask()
    upload(views[0], 255)
    upload(views[0], 51)
    assert viewer.last["caption"].startswith("Mean grey: 20.0%")


def test_your_picture_asks_for_an_upload_until_there_is_one(views):
    views[0].named["picture"].value = "your picture"
    assert "until you upload" in Viewer(views[0]).ask()["caption"]
