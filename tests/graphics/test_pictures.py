import io

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from labkit.errors import LabkitError
from labkit.graphics import pictures
from labkit.graphics.pictures import load_picture, to_grey

GREYS = np.array([[0, 64, 128], [191, 255, 10]], np.uint8)


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("L", "PNG"), ("P", "PNG"), ("LA", "PNG"), ("RGBA", "PNG"), ("RGB", "BMP"), ("P", "GIF"), ("RGB", "TGA"),
     ("CMYK", "TIFF"), ("L", "PPM")],
)  # fmt: skip
def test_every_mode_and_format_gives_the_same_greys(mode, kind):
    assert np.array_equal(to_grey(load_picture(saved(Image.fromarray(GREYS).convert(mode), kind))), GREYS)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_sixteen_bit_greys_are_scaled_and_not_clipped(kind):
    assert np.array_equal(to_grey(load_picture(saved(Image.fromarray(GREYS * np.uint16(257)), kind))), GREYS)


@pytest.mark.parametrize(
    "values", [GREYS / np.float32(255), *(GREYS * kind(step) for kind in (np.float32, np.int32) for step in (1, 257))]
)
def test_a_float_or_32_bit_tiff_is_read_on_its_own_scale(values):
    assert np.array_equal(to_grey(load_picture(saved(Image.fromarray(values), "TIFF"))), GREYS)


@pytest.mark.parametrize("values", [np.float32([[0, 6.5]]), np.int32([[0, 4095]]), np.float32([[-1, 1]])])
def test_a_tiff_with_no_clear_white_is_refused_with_its_range(values):
    with pytest.raises(LabkitError, match=f"values run from {values.min():g} to {values.max():g}"):
        load_picture(saved(Image.fromarray(values), "TIFF"))


def test_an_iphones_heic_is_an_ordinary_picture(tmp_path):
    stored = np.zeros((200, 400, 3), np.uint8)
    stored[:, :200] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # held upright
    pillow_heif.from_pillow(Image.fromarray(stored)).save(path := tmp_path / "IMG_0001.HEIC", exif=exif.tobytes())
    for source in (path, path.read_bytes()):
        grey = to_grey(load_picture(source, (128, 64)))
        assert grey.shape == (64, 32) and grey[:30].min() > 250 and grey[34:].max() < 5
    assert pictures.is_picture(path)
    with pytest.raises(LabkitError, match="damaged|cannot be read"):
        load_picture(path.read_bytes()[: path.stat().st_size * 2 // 3])


@pytest.mark.parametrize(("mode", "key"), [("L", 128), ("P", 128), ("RGB", (128, 128, 128)), ("I;16", 128 * 257)])
def test_a_transparent_colour_shows_the_backdrop(mode, key):
    image = Image.fromarray(GREYS * np.uint16(257)) if mode == "I;16" else Image.fromarray(GREYS).convert(mode)
    assert to_grey(load_picture(saved(image, transparency=key)), 7)[0].tolist() == [0, 64, 7]


def test_hidden_colours_do_not_bleed_when_a_picture_is_scaled():
    rgba = np.zeros((8, 8, 4), np.uint8)
    rgba[:, ::2], rgba[:, 1::2] = (255, 255, 255, 0), (0, 0, 0, 255)
    assert not to_grey(load_picture(rgba, (2, 2))).any()


def test_a_photograph_is_turned_as_its_orientation_tag_says():
    stored = np.zeros((400, 800), np.uint8)
    stored[:, :400] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # the stored left edge is the top
    grey = to_grey(load_picture(saved(Image.fromarray(stored), "JPEG", exif=exif), (128, 64)))
    assert grey.shape == (64, 32)
    assert grey[:30].min() > 250 and grey[34:].max() < 5


@settings(max_examples=40)
@given(st.integers(1, 900), st.integers(1, 900), st.sampled_from([0, 77, 255]))
def test_any_shape_just_fits_and_keeps_a_flat_grey(width, height, grey):
    fitted = to_grey(load_picture(np.full((height, width), grey, np.uint8), (128, 64)))
    assert max(fitted.shape[0] / 64, fitted.shape[1] / 128) == 1
    assert (fitted == grey).all()


@pytest.mark.parametrize("array", [GREYS / 255, GREYS.astype(int), GREYS * np.uint16(257), np.dstack([GREYS] * 3)])
def test_arrays_of_any_depth_load(array):
    assert np.array_equal(to_grey(load_picture(array)), GREYS)


def test_bad_input_is_refused_with_its_cause(tmp_path, monkeypatch):
    whole = saved(Image.effect_noise((64, 64), 50))
    for source, cause in [
        (tmp_path / "none.png", "no file"), (tmp_path, "cannot be read"), (b"", "not a picture"),
        (b"plain text", "not a picture"), (whole[:500], "truncated"), (np.zeros(3), "shape"), (GREYS * 1.0, "between"),
    ]:  # fmt: skip
        with pytest.raises(LabkitError, match=cause):
            load_picture(source)
    with pytest.raises(LabkitError, match="64x64, and the limit is 32"):
        load_picture(whole[:500], max_side=32)
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1000)
    with pytest.raises(LabkitError, match="over 1,000 pixels"):
        load_picture(whole[:500])
