"""Options that `render` and `view` have in common."""

import re
from collections.abc import Callable
from typing import Any

import click


def _size(context: click.Context, option: click.Parameter, text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise click.BadParameter(f"{text!r} is not WIDTHxHEIGHT, as in 800x600.")
    return int(found[1]), int(found[2])


def drawing_options(command: Callable[..., Any]) -> Callable[..., Any]:
    size = click.option("--size", metavar="WxH", default="800x800", callback=_size, show_default=True)
    threads = click.option("--threads", type=int, help="By default one for each core, up to 8.")
    filters = click.Choice(["bilinear", "nearest"], case_sensitive=False)
    sampling = click.option("--sampling", type=filters, default="bilinear", show_default=True)
    return size(threads(sampling(command)))
