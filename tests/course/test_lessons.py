"""Every lesson's exercises, against the answers in solutions/<lesson>.py."""

import importlib

import pytest

from labkit.course import exercises
from labkit.course.checking import check

LESSONS = exercises.lessons()


def answers(lesson):
    return importlib.import_module(f"tests.course.solutions.{lesson}")


def cases(rows_of):
    rows = [(lesson, *row) for lesson in LESSONS for row in rows_of(answers(lesson))]
    return [pytest.param(*row[1:], id=f"{row[0]}-{row[1]}-{getattr(row[2], '__name__', 'value')}") for row in rows]


def test_no_two_exercises_share_a_name():
    names = [name for lesson in LESSONS for name in exercises.exercises_of(lesson)]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_has_three_exercises_and_a_budget_with_right_and_wrong_answers(lesson):
    found = exercises.exercises_of(lesson)
    assert len(found) >= 3
    assert any(exercise.budget for exercise in found.values())
    assert answers(lesson).SOLUTIONS.keys() == found.keys()
    assert {name for name, *_ in answers(lesson).WRONG} == found.keys()


@pytest.mark.parametrize("name, answer", cases(lambda module: module.SOLUTIONS.items()))
def test_a_solution_gets_full_marks_on_fresh_inputs(name, answer):
    for seed in (0, 2027):
        result = check(name, answer, seed)
        assert (result.status, result.score) == ("passed", result.out_of), result
    assert repr(result.exercise.draw(result.trial))


@pytest.mark.parametrize("name, answer, hint", cases(lambda module: module.WRONG))
def test_a_typical_wrong_answer_fails_with_its_hint(name, answer, hint):
    result = check(name, answer)
    assert result.score == 0, result
    assert hint in repr(result)
    if result.trial:
        assert repr(result.exercise.draw(result.trial))


@pytest.mark.parametrize("name, answer", cases(lambda module: getattr(module, "OVER_BUDGET", [])))
def test_a_costly_answer_keeps_its_marks_for_correctness(name, answer):
    result = check(name, answer)
    assert (result.status, result.score) == ("over budget", result.exercise.points), result
