"""Finding the text of a function that was defined under a cell magic such as `%%time`, which keeps none for it."""

import inspect
from types import CodeType


def lines_around(code: CodeType) -> list[str]:
    """The lines of the cell that a magic is running now, if `code` came from them; or else none."""
    frame = inspect.currentframe()
    while frame := frame.f_back if frame else None:
        if {"self", "cell"} <= set(frame.f_code.co_varnames[: frame.f_code.co_argcount]):  # as a magic's are named
            shell, cell = getattr(frame.f_locals["self"], "shell", None), frame.f_locals["cell"]
            if shell and isinstance(cell, str) and _defines(text := shell.transform_cell(cell), code):
                return text.splitlines(keepends=True)
    return []


def _defines(text: str, wanted: CodeType) -> bool:
    try:
        codes = [compile(text, "", "exec", dont_inherit=True)]
    except SyntaxError:
        return False
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    return wanted in codes
