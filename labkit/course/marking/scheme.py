"""The instructor's copy of the checks: labkit's own, and private ones in their place or beside them."""

import functools
from pathlib import Path

from labkit.course import exercises
from labkit.course.exercise import Exercise
from labkit.errors import LabkitError
from labkit.workflow.user_code import blaming, run_file

Scheme = dict[str, dict[str, Exercise]]  # by lesson, then by name


@functools.cache
def load(private: Path | None) -> Scheme:
    scheme = {lesson: dict(exercises.exercises_of(lesson)) for lesson in exercises.lessons()}
    if private is None:
        return scheme
    home = {name: lesson for lesson, found in scheme.items() for name in found}
    seen: dict[str, str] = {}
    for file in sorted(private.glob("[!.]*.py")):
        found = _exercises_in(file)
        # New exercises join the lesson that the file is named after, or else the one whose checks it replaces.
        joined = next((home[each.name] for each in found if each.name in home and file.stem not in scheme), file.stem)
        for exercise in found:
            if exercise.name in seen:
                raise LabkitError(f"{exercise.name} has two private checks, in {seen[exercise.name]} and {file.name}.")
            seen[exercise.name] = file.name
            scheme.setdefault(home.get(exercise.name, joined), {})[exercise.name] = exercise
    if not seen:
        raise LabkitError(f"{private} holds no .py file with an Exercise class. See docs/marking.md.")
    return scheme


def _exercises_in(file: Path) -> list[Exercise]:
    with blaming(file):
        names = run_file(file, "private_checks")
        kinds = [kind for kind in names.values() if isinstance(kind, type) and issubclass(kind, Exercise)]
        return [kind() for kind in kinds if hasattr(kind, "name") and kind.__module__ == "private_checks"]
