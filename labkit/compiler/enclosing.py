"""The variables of an enclosing function that a chip function names only in annotations, as `kind` in `y: kind = x`.

From Python 3.14 on, these are not in its closure. So they are read while the enclosing function still runs.
"""

import ast
import inspect
from types import CodeType


def annotation_variables(code: CodeType, tree: ast.FunctionDef) -> dict[str, object]:
    annotations = [node.annotation for node in ast.walk(tree) if isinstance(node, ast.AnnAssign)]
    named = {node.id for annotation in annotations for node in ast.walk(annotation) if isinstance(node, ast.Name)}
    wanted, found = named - set(code.co_freevars), dict[str, object]()
    frame = inspect.currentframe()
    while frame and wanted:
        if frame.f_code.co_flags & inspect.CO_NEWLOCALS and code in frame.f_code.co_consts:
            found |= {name: frame.f_locals[name] for name in wanted if name in frame.f_locals}
            code, wanted = frame.f_code, wanted - found.keys()
        frame = frame.f_back
    return found
