"""An app from its name or its file, with options given as text."""

import inspect
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

from labkit import apps, options
from labkit.apps.app import App
from labkit.errors import LabkitError


def load_app(which: str | Path, **settings: Any) -> App:
    """A bundled app, or the `app` of a Python file: an App, or a function or class that makes one."""
    if str(which).lower().endswith(".py"):
        made = _from_file(Path(which))
    elif str(which).lower() in apps.BUNDLED:
        made = getattr(apps, apps.BUNDLED[str(which).lower()])
    else:
        raise options.unknown("app", str(which), [*apps.BUNDLED, "a .py file"])
    parameters = {} if isinstance(made, App) else inspect.signature(made, eval_str=True).parameters
    spellable = [name for name, parameter in parameters.items() if options.is_spellable(parameter.annotation)]
    for name in settings.keys() - set(spellable):
        raise options.unknown(f"{which} option", name, spellable or ["the board's options"])
    if isinstance(made, App):
        return made
    return made(**{name: options.parse(name, text, parameters[name].annotation) for name, text in settings.items()})


def _from_file(path: Path) -> Any:
    if not path.is_file():
        raise LabkitError(f"There is no file {path}.")
    sys.path.insert(0, str(path.parent))  # as Python does for a script, so that it finds its neighbours
    try:
        names = runpy.run_path(str(path), run_name="labkit_user_app")
    except LabkitError:
        raise
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        raise LabkitError(f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}") from None
    finally:
        sys.path.remove(str(path.parent))
    found = [names["app"]] if "app" in names else [value for value in names.values() if isinstance(value, App)]
    if len(found) != 1 or not (isinstance(found[0], App) or callable(found[0])):
        raise LabkitError(f"{path} must make one app, as in: app = labkit.App(State, update, draw)")
    if isinstance(found[0], App) and found[0].name == "app":
        found[0].name = path.stem
    return found[0]
