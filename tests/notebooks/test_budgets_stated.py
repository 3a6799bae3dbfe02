"""A student learns an exercise's budget from its task, not from failing it."""

import re

import nbformat
import pytest

from labkit import paths
from labkit.course import exercises


def tasks():
    for path in sorted(paths.NOTEBOOKS.glob("*.ipynb")):
        prose = ""
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "markdown":
                prose = cell.source
                continue
            for name in re.findall(r'lk\.check\(\s*"(\w+)"', cell.source):
                if budget := exercises.find(name).budget:
                    yield pytest.param(budget, prose, id=name)


@pytest.mark.parametrize("budget, task", list(tasks()))
def test_the_task_gives_each_limit_that_the_check_applies(budget, task):
    numbers = {int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", task)}
    for limit in filter(None, (budget.cycles, budget.worst_cycles, budget.flash_bytes, budget.ram_bytes)):
        assert numbers & {limit, limit + 1}  # "at most", or "less than"
