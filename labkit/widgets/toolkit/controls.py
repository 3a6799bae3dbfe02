"""Sliders and their kin: plain ipywidgets, laid out alike."""

import functools
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from math import log10
from typing import Any

import ipywidgets

from labkit.compiler import Param
from labkit.errors import LabkitError

Control = Param | ipywidgets.Widget | tuple | list | dict | bool  # what `control` makes a widget of

_LABELS = {"description_width": "150px"}
_WIDTH = {"width": "440px", "max_width": "98%"}


def slider(
    value: float, low: float, high: float, step: float | None = None, label: str = "", log: bool = False
) -> ipywidgets.Widget:
    """A slider, of whole numbers if all the numbers given are. With `log`, `step` is in powers of ten."""
    looks = {"description": label, "style": _LABELS, "layout": _WIDTH}
    if log:
        return ipywidgets.FloatLogSlider(value, min=log10(low), max=log10(high), step=step or 0.1, **looks)
    if all(isinstance(number, int) for number in (value, low, high, step or 1)):
        return ipywidgets.IntSlider(value, low, high, step or 1, **looks)
    step = step or (high - low) / 100
    decimals = max(0, -int(Decimal(f"{step:.2g}").as_tuple().exponent))
    return ipywidgets.FloatSlider(value, min=low, max=high, step=step, readout_format=f".{decimals}f", **looks)


def choice(options: Iterable[Any] | Mapping[str, Any], value: Any = None, label: str = "") -> ipywidgets.Widget:
    """One of a list of values, or of a mapping from labels to values."""
    listed = list(options.items() if isinstance(options, Mapping) else options)
    chosen = {} if value is None else {"value": value}
    return ipywidgets.Dropdown(options=listed, description=label, style=_LABELS, layout=_WIDTH, **chosen)


def toggle(value: bool = False, label: str = "") -> ipywidgets.Widget:
    """A box to tick, whose value is True or False."""
    return ipywidgets.Checkbox(value, description=label, style=_LABELS, layout=_WIDTH)


def upload(label: str = "Upload", accept: str = "") -> ipywidgets.Widget:
    """A button that asks for a file. Its value is a tuple of no files or one, with a `name` and a `content`."""
    return ipywidgets.FileUpload(description=label, accept=accept, layout={"width": "auto", "align_self": "flex-start"})


class ActionButton(ipywidgets.Button):
    """The first view that shows it runs its action, so that an error has somewhere to appear."""

    action: Callable[[], object]


def button(label: str, action: Callable[[], object]) -> ActionButton:
    """A button that calls `action()` when it is pressed."""
    made = ActionButton(description=label, layout={"width": "auto", "align_self": "flex-start"})
    made.action = action
    return made


def control(given: Any, name: str = "") -> ipywidgets.Widget:
    """The widget for a Param, a widget, (low, high) or (low, high, step), a list, a dict or a bool."""
    if isinstance(given, Param):
        widget = _widget_of(given)
        if hasattr(widget, "max"):  # a value set in code may lie outside the slider's range
            widget.min, widget.max = min(widget.min, given.value), max(widget.max, given.value)
        widget.value = given.value
    elif isinstance(given, ipywidgets.Widget):
        widget = given
    elif isinstance(given, bool):
        widget = toggle(given)
    elif isinstance(given, tuple) and len(given) in (2, 3):
        widget = slider(given[0], *given)
    elif isinstance(given, list | dict):
        widget = choice(given)
    else:
        raise LabkitError(
            f"{name or 'A control'} must be a Param, a widget, (low, high), a list of choices, True or False, "
            f"not {given!r}."
        )
    if getattr(widget, "description", None) == "":
        widget.description = name.replace("_", " ")
    return widget


@functools.cache  # one widget to a Param, so that all its sliders move together
def _widget_of(param: Param) -> ipywidgets.Widget:
    if isinstance(param.value, bool):
        widget = toggle(param.value, param.label)
    elif param.low is None or param.high is None:
        raise LabkitError(f"{param} needs a range to have a slider, as in Param(i16, 40, 0, 100).")
    else:
        widget = slider(param.value, param.low, param.high, param.step, param.label)
    widget.observe(lambda change: setattr(param, "value", change.new), "value")
    return widget
