"""Wavefront MTL files, as what they say of each material."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from labkit.errors import LabkitError
from labkit.scene.description import Tiling, Triple
from labkit.scene.obj_lines import statements

LARGEST_TILING = 1e6
_MAPS = {
    "map_kd": "diffuse",
    "map_ks": "specular",
    "norm": "normal",
    "map_kn": "normal",
    "bump": "bump",
    "map_bump": "bump",
}
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?"
# A map's options, by what follows them: up to three numbers, up to two, or one word.
_OPTION = re.compile(
    rf"""\s*+(?:
        -(?P<vector>[sot])(?P<numbers>(?:\s++{_NUMBER}(?!\S)){{1,3}})
      | -mm(?:\s++{_NUMBER}(?!\S)){{1,2}}
      | -(?:blendu|blendv|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s++\S++
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# A name may hold spaces and #. Without quotes it ends at a suffix that an option or a comment follows, if there is one.
_FILE_NAME = re.compile(r""" "([^"]*+)" | '([^']*+)'(?!\S) | (.*?\.\w++)(?=\s++(?:\#|-[a-z]++\s)) | (.*) """, re.X)


@dataclass(frozen=True)
class MapFile:
    name: str
    tiling: Tiling


@dataclass
class MtlEntry:
    """One material. What its file does not say is as here."""

    library: Path
    colour: Triple = (0.8, 0.8, 0.8)
    specular: float = 0
    shininess: float = 1
    maps: dict[str, MapFile] = field(default_factory=dict)  # under diffuse, specular, normal or bump


def read_mtl(path: Path) -> dict[str, MtlEntry]:
    entries: dict[str, MtlEntry] = {}
    entry = MtlEntry(path)  # for lines above the first `newmtl`
    for number, line in enumerate(statements(path).decode().split("\n")):
        keyword, rest = (*line.strip().split(maxsplit=1), "", "")[:2]
        try:
            if keyword.lower() == "newmtl":
                entry = entries[rest] = MtlEntry(path)
            else:
                _set(entry, keyword.lower(), rest)
        except LabkitError as error:
            raise LabkitError(f"{path}, line {number}: `{line.strip()[:60]}` {error}") from None
    return entries


def _set(entry: MtlEntry, keyword: str, rest: str) -> None:
    if keyword == "kd":
        entry.colour = _colour(rest, "Kd 0.8 0.5 0.2")
    elif keyword == "ks":
        entry.specular = sum(_colour(rest, "Ks 0.5 0.5 0.5")) / 3
    elif keyword == "ns":
        entry.shininess = min(max(_numbers(rest, (1,), "Ns 32")[0], 1), 10_000)
    elif keyword in _MAPS and (file := _map_file(rest)).name:
        entry.maps[_MAPS[keyword]] = file


def _numbers(text: str, counts: tuple[int, ...], example: str) -> list[float]:
    words = re.split(r"\s#", text)[0].split()
    if len(words) not in counts or not all(re.fullmatch(_NUMBER, word, re.IGNORECASE) for word in words):
        raise LabkitError(f"should be like `{example}`.")
    return [float(word) for word in words]


def _colour(text: str, example: str) -> Triple:
    """One number is a grey."""
    levels = [min(max(level, 0), 1) for level in _numbers(text, (1, 3), example)]
    red, green, blue = levels if len(levels) == 3 else levels * 3
    return red, green, blue


def _map_file(text: str) -> MapFile:
    """The format puts options before the name, and some programs put them after it."""
    options, start = _options(text, 0)
    text = text[start:].strip()
    name = _FILE_NAME.match(text)
    assert name and name.lastindex  # its last choice matches anything
    options |= _options(text, name.end())[0]
    scale_u, scale_v, *_ = *options.get("s", []), 1, 1
    offset_u, offset_v, *_ = *options.get("o", []), 0, 0
    tiling = Tiling(scale_u, scale_v, offset_u, offset_v)
    if max(map(abs, tiling)) > LARGEST_TILING:
        raise LabkitError(f"has a scale or an offset above {LARGEST_TILING:,.0f}.")
    return MapFile(name[name.lastindex], tiling)


def _options(text: str, start: int) -> tuple[dict[str, list[float]], int]:
    """The numbers of -s, -o and -t among the options from `start` on, and where the options end."""
    vectors = {}
    while option := _OPTION.match(text, start):
        if option["vector"]:
            vectors[option["vector"].lower()] = [float(word) for word in option["numbers"].split()]
        start = option.end()
    return vectors, start
