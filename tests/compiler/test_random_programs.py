import os
import subprocess

import numpy as np
import pytest

import labkit as lk
from labkit import boards
from labkit.compiler.c.helpers import c_scalar
from tests import tools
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


@pytest.mark.parametrize("language", [["-std=c99", "-pedantic"], ["-xc++", "-std=c++11"]], ids=["C99", "C++11"])
def test_the_c_agrees_on_the_host_and_has_no_undefined_behaviour(case, language, tmp_path):
    function, arguments, expected = case
    form = function.checked_form()
    kinds = [param.type for param in form.params]
    row = np.dtype([(f"v{place}", kind.dtype) for place, kind in enumerate(kinds)], align=True)
    fields = "".join(f"{c_scalar(kind)} v{place};" for place, kind in enumerate(kinds))
    call = ", ".join(f"row.v{place}" for place in range(len(kinds)))
    (tmp_path / "main.c").write_text(
        f"{function.c_source}\n#include <stdio.h>\nint main(void) {{ struct {{ {fields} }} row;"
        'FILE *in = fopen("in", "rb"), *out = fopen("out", "wb"); while (fread(&row, sizeof row, 1, in)) {'
        f"__typeof__(program({call})) result = program({call}); fwrite(&result, sizeof result, 1, out); }}"
        "return fclose(out); }\n"
    )
    np.array(list(zip(*arguments, strict=True)), row).tofile(tmp_path / "in")
    strict = ["-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all", "-ffp-contract=off"]
    compiler = tools.program("g++" if "-xc++" in language else "gcc")
    subprocess.run([compiler, *language, *strict, "main.c", "-o", "main", "-lm"], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "main"], cwd=tmp_path, check=True)
    results = np.fromfile(tmp_path / "out", row)
    assert_same([results[name] for name in row.names], expected)
