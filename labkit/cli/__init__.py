"""The `labkit` command: arguments in, one library call, result out.

Each command is a module here. They import the library only when they run, so that `--help` is quick.
"""

import atexit
import gc
import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from labkit.errors import LabkitError
from labkit.outputs import guarding_inputs


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with guarding_inputs():
                return super().invoke(ctx)
        except (LabkitError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands)
@click.version_option(package_name="labkit-workbook")
def main() -> None:
    """Real-time graphics on microcontrollers: the Python that you edit is the firmware."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no room for most of the world's file names
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # imports and compilations make many objects, and next to no garbage
    atexit.register(gc.freeze)  # nor need they be searched on the way out
