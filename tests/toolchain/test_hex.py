import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit import LabkitError, boards
from labkit.toolchain.image import Image, from_hex, load_image


def hex_of(*segments):
    return Image(list(segments)).encode(".hex", boards.board("uno"))


GOOD = hex_of((0, bytes(range(48))))
LINES = GOOD.splitlines(keepends=True)


@given(
    st.binary(min_size=1, max_size=99), st.sampled_from([0, 0xFFF0, 0x0800_0000]), st.sampled_from(["\r\n", " \n\n"])
)
def test_any_bytes_come_back_however_the_text_was_saved(data, start, line_end):
    text = "\ufeff" + hex_of((start, data)).decode().lower().replace("\n", line_end)
    assert from_hex(text.encode()).segments == [(start, data)]


def test_an_avrs_eeprom_is_no_part_of_its_flash():
    assert from_hex(b"".join(LINES[:-1]) + hex_of((0x810000, b"\x03"))).segments == [(0, bytes(range(48)))]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"".join(LINES[:2]), "cut short"), (GOOD + hex_of((0x7E00, b"12")), "two files are joined"), (b"", "no program"),
     (GOOD.decode().encode("utf-16"), "not ASCII"), (b"\n\n" + GOOD.replace(b"0102", b"0103"), "line 3.*checksum")],
    ids=range(5),
)  # fmt: skip
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, data, cause):
    (tmp_path / "a.hex").write_bytes(data)
    with pytest.raises(LabkitError, match=cause):
        load_image(tmp_path / "a.hex")
