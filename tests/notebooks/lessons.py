"""A lesson's own functions, for the tests of what its prose says."""

import ast
import importlib.util

from labkit.course.cells import original, read_cells


def definitions(lesson, folder, until):
    """The notebook as a module in `folder`, without its pictures, up to the cell that holds `until`."""
    cells = [cell.text for cell in read_cells(original(lesson)) if cell.kind == "code"]
    end = next(place for place, source in enumerate(cells) if until in source)
    statements = ast.parse("\n".join(cells[:end])).body
    kept = [ast.unparse(node) for node in statements if not isinstance(node, ast.Expr | ast.Try)]
    (file := folder / f"lesson_{lesson[:2]}.py").write_text("\n".join(kept), encoding="utf-8")
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def stored(lesson, code):
    """The lines of text under the cell that holds `code`. nbval checks that the cell still prints them."""
    return next(cell.shown for cell in read_cells(original(lesson)) if cell.shown and code in cell.text).splitlines()


def column(lines, place):
    """The numbers in one column of a stored table that has a header and a caption."""
    return [float(line.split()[place].replace(",", "")) for line in lines[1:-1]]
