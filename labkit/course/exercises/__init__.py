"""One module for each lesson. Every `Exercise` class in it that has a `name` is found by that name."""

import functools
import importlib
import pkgutil

from labkit import options
from labkit.course.exercise import Exercise


def lessons() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


@functools.cache
def exercises_of(lesson: str) -> dict[str, Exercise]:
    module = importlib.import_module(f"{__name__}.{lesson}")
    kinds = [kind for kind in vars(module).values() if isinstance(kind, type) and issubclass(kind, Exercise)]
    return {kind.name: kind() for kind in kinds if "name" in vars(kind) and kind.__module__ == module.__name__}


def find(name: str) -> Exercise:
    for lesson in lessons():
        if name in exercises_of(lesson):
            return exercises_of(lesson)[name]
    raise options.unknown("exercise", str(name), [known for lesson in lessons() for known in exercises_of(lesson)])
