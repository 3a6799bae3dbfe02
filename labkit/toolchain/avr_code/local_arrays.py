"""Where a function's arrays and records lie in its frame. Those that are never in use together share their bytes."""

import re

from labkit.toolchain.avr_code.llvm_text import Module, Words
from labkit.toolchain.avr_code.ssa import Unsupported

_MARKER = re.compile(r"@llvm\.lifetime\.(start|end)\.p0\(.*?(%[\w.]+)\)")


def lay_out(bodies: dict[str, list[str]], module: Module, first: int) -> dict[str, range]:
    """The bytes of each `alloca`, by its name. `bodies` are the function's lines, by their blocks' labels."""
    entry = next(iter(bodies))
    pieces = (line.strip().partition(" = alloca ") for line in bodies[entry])
    sizes = {name: _size(Words(kind, module)) for name, _, kind in pieces if kind}
    together = _in_use_together(bodies, entry, set(sizes)) if sizes else set()
    places: dict[str, range] = {}
    for name in sorted(sizes, key=sizes.__getitem__):  # a displacement reaches only the first few
        taken = [span for other, span in places.items() if {(name, other), (other, name)} & together]
        starts = sorted([first, *(span.stop for span in taken)])
        start = next(at for at in starts if all(at + sizes[name] <= span.start or span.stop <= at for span in taken))
        places[name] = range(start, start + sizes[name])
    return places


def _size(words: Words) -> int:
    size = words.type().size
    if words.skip(","):
        raise Unsupported("a counted alloca")
    return size


def _in_use_together(bodies: dict[str, list[str]], entry: str, names: set[str]) -> set[tuple[str, str]]:
    texts = {label: "\n".join(lines) for label, lines in bodies.items()}
    markers = {label: _MARKER.findall(text) for label, text in texts.items()}
    marked = {name for found in markers.values() for _, name in found}
    always = names - marked if marked <= names else names
    together = {(name, other) for name in always for other in names}
    on_entry: dict[str, set[str]] = {entry: set()}
    waiting = [entry]
    while waiting:
        in_use = set(on_entry[label := waiting.pop()])
        for marker, name in markers[label]:
            if marker == "start":
                together |= {(name, other) for other in in_use}
            in_use = in_use | {name} if marker == "start" else in_use - {name}
        for following in re.findall(r"label (%[\w.]+)", texts[label]):
            if following not in on_entry or not in_use <= on_entry[following]:
                on_entry[following] = in_use | on_entry.get(following, set())
                waiting.append(following)
    return together
