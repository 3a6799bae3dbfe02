"""Whose a file or a folder is, by the name that a course system or a student gave it."""

import functools
import os
import re
from collections.abc import Collection
from typing import NamedTuple

from labkit.course.cells import originals

# Each keeps the student's number, since names repeat and anonymous marking hides them.
_MOODLE = r"(?P<who>.+?)_assignsubmission_[a-z]+(?:_(?P<file>.*))?"
_BLACKBOARD = r"(?P<who>.+?_.+?)_[^_]+_\d{4}(?:-\d\d){5}_?(?P<file>.*)"  # "attempt" stands before the time
_BRIGHTSPACE = r"(?P<number>\d+)-\d+ - (?P<who>.+?)(?: ?- .+?(?: - (?P<file>.+))?)?"
_CANVAS = r"(?P<who>(?:LATE_)?anon_[^_]+|\w+?_\d+)_(?:\d+_(?P<file>.+)|text\.html|link\.html)"
_SYSTEMS = (_MOODLE, _BLACKBOARD, _BRIGHTSPACE, _CANVAS)


class Owner(NamedTuple):
    student: str
    file: str  # as the student named it, where the system put its own words in front


class CourseSystem:
    """The system in whose style most of the notebooks, or their folders, are named. There may be none."""

    def __init__(self, names: Collection[str]) -> None:
        self._pattern, self._assignment = "(?!)", ""
        for pattern in _SYSTEMS:
            found = [match["who"] for name in names if (match := re.fullmatch(pattern, name))]
            if 2 * len(found) >= len(names):
                self._pattern = pattern
                if pattern == _BLACKBOARD:  # both the assignment's name and a user name may hold underscores
                    self._assignment = os.path.commonprefix(found).rpartition("_")[0] + "_"
                break

    def owner(self, name: str) -> Owner | None:
        if not (match := re.fullmatch(self._pattern, name)):
            return None
        who = re.sub(r"(?<![^_])LATE_", "", match["who"].removeprefix(self._assignment))
        return Owner("_".join(filter(None, [who, match.groupdict().get("number")])), match["file"] or "")


def without_lesson(name: str) -> str:
    return _lesson_names().sub(" ", name).strip() or name


@functools.cache
def _lesson_names() -> re.Pattern[str]:
    return re.compile(rf"(?i)[ _-]*(?:{'|'.join(re.escape(lesson.stem) for lesson in originals())})[ _-]*")
