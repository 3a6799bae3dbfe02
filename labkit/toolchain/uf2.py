"""UF2: a firmware image as 512-byte blocks, which a bootloader takes when it is copied to its drive."""

import struct

BLOCK_BYTES, PAYLOAD_BYTES = 512, 256
FAMILIES = {
    "samd21": 0x68ED2B88, "samd51": 0x55114460, "saml21": 0x1851780A, "nrf52": 0x1B57745F, "nrf52840": 0xADA52840,
    "rp2040": 0xE48BFF56, "rp2350": 0xE48BFF59, "stm32f1": 0x5EE21072, "stm32f4": 0x57755A57, "esp32-s2": 0xBFDD4EEE,
    "esp32-s3": 0xC47E5767,
}  # fmt: skip
_BLOCK = struct.Struct("<8I476sI")
_MAGIC = (0x0A324655, 0x9E5D5157, 0x0AB16F30)
_NOT_FOR_FLASH, _HAS_FAMILY = 0x1, 0x2000


def encode(flat: bytes, start: int, family: str) -> bytes:
    """Whole pages only: a bootloader counts any other block without writing it."""
    flat, start = b"\xff" * (start % PAYLOAD_BYTES) + flat, start - start % PAYLOAD_BYTES
    pages = [flat[at : at + PAYLOAD_BYTES].ljust(PAYLOAD_BYTES, b"\xff") for at in range(0, len(flat), PAYLOAD_BYTES)]
    blocks = []
    for number, page in enumerate(pages):
        place = (start + number * PAYLOAD_BYTES, PAYLOAD_BYTES, number, len(pages), FAMILIES[family])
        blocks.append(_BLOCK.pack(*_MAGIC[:2], _HAS_FAMILY, *place, page, _MAGIC[2]))
    return b"".join(blocks)


def decode(data: bytes) -> tuple[list[tuple[int, bytes]], str]:
    """The pieces for flash by address, and the chip family if the file names one."""
    if len(data) % BLOCK_BYTES:
        raise ValueError(f"its length is not a multiple of {BLOCK_BYTES} bytes, so it is cut short or is not UF2")
    pieces: dict[int, bytes] = {}
    numbers: set[int] = set()
    families: set[int] = set()
    total = 0
    for index, (*magic, flags, address, size, number, count, family, payload, end) in enumerate(
        _BLOCK.iter_unpack(data)
    ):
        if (*magic, end) != _MAGIC or size > len(payload) or number >= count:
            raise ValueError(f"block {index} is damaged")
        numbers.add(number)
        total = max(total, count)
        if flags & _NOT_FOR_FLASH or not size:
            continue
        if flags & _HAS_FAMILY:
            families.add(family)
        if pieces.setdefault(address, payload[:size]) != payload[:size]:
            raise ValueError(f"two blocks hold different bytes for address {address:#x}")
    if len(numbers) < total:
        raise ValueError(f"it has only {len(numbers):,} of its {total:,} blocks")
    names = {number: name for name, number in FAMILIES.items()}
    return sorted(pieces.items()), " and ".join(sorted(names.get(one, f"family {one:#010x}") for one in families))
