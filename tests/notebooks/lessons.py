"""A lesson's own functions, for the tests of what its prose says."""

import ast
import importlib.util

import nbformat

from labkit import paths


def definitions(lesson, folder, until):
    """The notebook as a module in `folder`, without its pictures, up to the cell that holds `until`."""
    cells = [c.source for c in nbformat.read(paths.NOTEBOOKS / f"{lesson}.ipynb", 4).cells if c.cell_type == "code"]
    end = next(place for place, source in enumerate(cells) if until in source)
    statements = ast.parse("\n".join(cells[:end])).body
    kept = [ast.unparse(node) for node in statements if not isinstance(node, ast.Expr | ast.Try)]
    (file := folder / f"lesson_{lesson[:2]}.py").write_text("\n".join(kept), encoding="utf-8")
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
