"""A chip function's C on this computer, under the undefined-behaviour sanitiser."""

import subprocess

import numpy as np

from labkit.compiler.c.helpers import c_scalar
from labkit.compiler.memory import to_memory
from tests import tools

LANGUAGES = {"C99": ["gcc", "-std=c99", "-pedantic"], "C++11": ["g++", "-xc++", "-std=c++11"]}


def run_as_c(function, arguments, language, folder):
    """A column for each part of the tuple that it returns, as C holds it. Each argument is a column of numbers."""
    form = function.checked_form()
    kinds = [param.type for param in form.params]
    row = np.dtype([(f"v{place}", kind.dtype) for place, kind in enumerate(kinds)], align=True)
    fields = "".join(f"{c_scalar(kind)} v{place};" for place, kind in enumerate(kinds))
    call = f"{form.name}({', '.join(f'row.v{place}' for place in range(len(kinds)))})"
    (folder / "main.c").write_text(
        f"{function.c_source}\n#include <stdio.h>\nint main(void) {{ struct {{ {fields} }} row;"
        'FILE *in = fopen("in", "rb"), *out = fopen("out", "wb"); while (fread(&row, sizeof row, 1, in)) {'
        f"__typeof__({call}) result = {call}; fwrite(&result, sizeof result, 1, out); }}"
        "return fclose(out); }\n",
        encoding="utf-8",
    )
    columns = [to_memory(kind, column, "an argument") for kind, column in zip(kinds, arguments, strict=True)]
    np.array(list(zip(*columns, strict=True)), row).tofile(folder / "in")
    strict = ["-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all", "-ffp-contract=off"]
    compiler, *flags = LANGUAGES[language]
    subprocess.run([tools.program(compiler), *flags, *strict, "main.c", "-o", "main", "-lm"], cwd=folder, check=True)
    subprocess.run([folder / "main"], cwd=folder, check=True)
    results = np.fromfile(folder / "out", form.result.dtype)
    return [results[name] for name in form.result.dtype.names]
