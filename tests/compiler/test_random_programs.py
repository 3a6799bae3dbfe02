import os

import pytest

import labkit as lk
from labkit import boards
from tests.compiler.host_c import LANGUAGES, run_as_c
from tests.compiler.programs import assert_same, random_case

SEEDS = range(int(os.environ.get("LABKIT_RANDOM_PROGRAMS", "6")))


@pytest.fixture(scope="module", params=SEEDS)
def case(request, tmp_path_factory):
    return random_case(request.param, floats=request.param % 2, folder=tmp_path_factory.mktemp("random"))


def test_numba_agrees_with_big_integers(case):
    function, arguments, expected = case
    assert_same(function(*arguments), expected)


@pytest.mark.parametrize("board", boards.NAMES)
def test_each_virtual_board_agrees_with_big_integers(case, board):
    function, arguments, expected = case
    assert_same(lk.measure(function, *arguments, board=board).results, expected)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_c_agrees_on_the_host_and_has_no_undefined_behaviour(case, language, tmp_path):
    function, arguments, expected = case
    assert_same(run_as_c(function, arguments, language, tmp_path), expected)
