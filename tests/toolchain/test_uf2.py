import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit import boards
from labkit.errors import LabkitError
from labkit.toolchain import uf2
from labkit.toolchain.image import from_uf2, load_image
from labkit.virtual.machine import new_machine

GOOD = uf2.encode(bytes(range(256)) * 3, 0x2000, "samd21")


def test_a_block_is_laid_out_as_the_bootloader_reads_it():
    assert len(GOOD) == 3 * 512
    assert struct.unpack_from("<8I", GOOD, 512) == (0x0A324655, 0x9E5D5157, 0x2000, 0x2100, 256, 1, 3, 0x68ED2B88)
    assert GOOD[544:1024] == bytes(range(256)) + bytes(220) + struct.pack("<I", 0x0AB16F30)


@given(st.binary(min_size=1, max_size=2000), st.integers(0x2000, 0x3000), st.randoms(use_true_random=False))
def test_any_bytes_come_back_from_whole_pages_in_any_order(data, start, random):
    encoded = uf2.encode(data, start, "samd21")
    blocks = [encoded[at : at + 512] for at in range(0, len(encoded), 512)]
    random.shuffle(blocks)
    image = from_uf2(b"".join(blocks))
    assert image.start % 256 == image.end % 256 == 0
    assert image.flat() == b"\xff" * (start - image.start) + data + b"\xff" * (image.end - start - len(data))


@pytest.mark.parametrize(
    ("data", "message"),
    [(GOOD[:-1], "cut short"), (GOOD[:1024], "only 2 of its 3 blocks"), (b"", "no program"),
     (GOOD[:512] + bytes(512), "block 1 is damaged"), (GOOD + uf2.encode(b"x", 0x2000, "samd21"), "different bytes")],
    ids=range(5),
)  # fmt: skip
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, data, message):
    (tmp_path / "A.UF2").write_bytes(data)
    with pytest.raises(LabkitError, match=message):
        load_image(tmp_path / "A.UF2")


@pytest.mark.parametrize(("family", "board", "own"), [("rp2040", "hallowing-m0", "samd21"), ("samd21", "uno", "avr")])
def test_a_uf2_for_another_chip_does_not_run(family, board, own):
    with pytest.raises(LabkitError, match=f"{family}.*{own}"):
        new_machine(boards.board(board), from_uf2(uf2.encode(bytes(300), 0x2000, family)))
