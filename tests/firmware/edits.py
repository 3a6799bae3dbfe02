"""Firmware with a change to its C, to see what the virtual board makes of a mistake."""

from dataclasses import replace

from labkit.toolchain import families
from labkit.toolchain.build import build


def rebuilt(firmware, name, text):
    files = firmware.files | {name: text}
    return replace(firmware, files=files, elf=build(files, families.recipe(firmware.board)))


def edited(firmware, name, old, new=""):
    assert old in firmware.files[name]
    return rebuilt(firmware, name, firmware.files[name].replace(old, new, 1))
