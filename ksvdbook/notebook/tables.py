"""Read the matrix in a reader's own file, as a spreadsheet or a program saved it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".npy", ".npz", ".mat")
# Loose on purpose: 1,234.5 and 15% are data to be refused, and not labels to be set aside.
_NUMERAL = re.compile(r"(?i)[^\w;#\ufffd]*\d([\d.,']*\d)?\.?(e[-+]?\d+)?[^\w,;\ufffd]*")
_MISSING = re.compile(r"(?i)[-–—+#?. ]*(nan?|n/a|null|none|inf)? *|#\S+[!?]")


class _Refused(ValueError):
    """What is wrong with a file, in words for its owner."""

    def _render_traceback_(self) -> list[str]:  # IPython shows this in place of our frames.
        return [f"Cannot read the file. {self}"]


@dataclass(frozen=True, eq=False)
class Table:
    """The `values` in a file, oriented as they are there. Print it to see what was set aside."""

    values: NDArray[np.float64]
    source: str
    set_aside: tuple[str, ...] = ()

    def __str__(self) -> str:
        rows, columns = self.values.shape
        size = f"{rows} row{'s' * (rows != 1)} of {columns} number{'s' * (columns != 1)}"
        labels = f" Set aside: {', '.join(self.set_aside)}." if self.set_aside else ""
        return f"Read {size} from {self.source}.{labels}"


def read_matrix(
    file: str | Path,
    *,
    variable: str | None = None,
    header: bool | None = None,
    index: bool | None = None,
) -> Table:
    """Read the numbers in a .csv, .tsv, .txt, .xlsx, .npy, .npz or .mat file.

    `variable` names the matrix or the sheet, in a file that has several. `header` and `index` say
    whether the first row and the first column are labels. By default they are if, in a text file
    or a sheet, they hold words or count up from 0 or 1.
    """
    path = Path(file).expanduser()
    if not all(option is None or isinstance(option, bool) for option in (header, index)):
        raise ValueError("`header` and `index` must each be True, False or None")
    if not path.is_file():
        raise _Refused(f"There is no file {path.absolute()}")
    if path.suffix.lower() not in _SUFFIXES:
        raise _Refused(f"{path.name} must be saved as one of {', '.join(_SUFFIXES)}")
    try:
        arrays, separator = _load(path)
        name = _choose(arrays, variable)
        array, source = arrays[name], f"'{name}' in {path.name}" if name else path.name
        if separator is not None:
            return _from_cells(array, source, separator, header, index)
        if array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
            raise _Refused(f"a 2-D array of real numbers is needed, not {_describe(array)}")
        top, left = int(bool(header)), int(bool(index))
        values = array[top:, left:].astype(np.float64)
        _refuse(~np.isfinite(values), array, top, left, "not a finite number")
        return Table(values, source, ("the first row",) * top + ("the first column",) * left)
    except _Refused as error:
        problem = str(error)
    except NotImplementedError:
        problem = "MATLAB's v7.3 format cannot be read. Save it with -v7"
    except Exception as error:  # Each library has errors of its own for a damaged file.
        problem = f"it cannot be read as {path.suffix} ({str(error).strip()})"
    raise _Refused(f"{path.name}: {problem}")


def _load(path: Path) -> tuple[dict[str, NDArray[Any]], str | None]:
    """The arrays by name, and the separator: "" for a workbook, None if they are not cells."""
    import pandas as pd
    from scipy.io import loadmat
    from scipy.sparse import issparse

    match path.suffix.lower():
        case ".npy":
            with path.open("rb") as stream:
                return {"": np.lib.format.read_array(stream, allow_pickle=False)}, None
        case ".npz":
            arrays = {}
            with path.open("rb") as stream, NpzFile(stream, allow_pickle=False) as archive:
                for name in archive:
                    with suppress(ValueError):  # A pickle is refused, and passed over.
                        arrays[name] = np.asarray(archive[name])
            return arrays, None
        case ".mat":
            found = {name: x for name, x in loadmat(path).items() if not name.startswith("__")}
            return {name: x.toarray() if issparse(x) else x for name, x in found.items()}, None
    as_typed = {"header": None, "dtype": object, "na_filter": False}
    if path.suffix.lower() == ".xlsx":
        sheets = pd.read_excel(path, sheet_name=None, engine="openpyxl", **as_typed)
        return {name: x.map(str).to_numpy(object) for name, x in sheets.items() if x.size}, ""
    text = path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:  # pandas would cut each number short at the first of these.
        raise _Refused("it is not UTF-8 text. Save it as 'CSV UTF-8' or .xlsx")
    lines = text.split("\n")
    sample = lines[:20] + lines[20 :: len(lines) // 20 + 1]
    # The separator is the one that leaves most numbers whole. Decimal commas lose any tie.
    separator = max("\t; ,", key=lambda s: sum(_count_numerals(line.split(s)) for line in sample))
    with_comma = [line for line in lines if "," in line]
    if with_comma and all(re.fullmatch(r"-?\d+,\d+", line) for line in with_comma):
        raise _Refused(f"'{with_comma[0]}' may be one number or two. Save it as .xlsx")
    columns = range(max(line.count(separator) for line in lines) + 1)
    layout = {"names": columns, "skip_blank_lines": False, "skipinitialspace": True}
    cells = pd.read_csv(StringIO(text), sep=separator, **layout, **as_typed)
    return {"": cells.to_numpy()}, separator


def _choose(arrays: dict[str, NDArray[Any]], variable: str | None) -> str:
    if variable in arrays:
        return variable
    if "" in arrays or (variable is None and len(arrays) == 1):
        return next(iter(arrays))
    # MATLAB stores a scalar or a vector with two axes as well.
    numeric = {name: x for name, x in arrays.items() if x.dtype.kind in "biufc"}
    matrices = [name for name, x in numeric.items() if x.ndim == 2 and min(x.shape) > 1]
    if variable is None and len(matrices) == 1:
        return matrices[0]
    listing = ", ".join(f"'{name}' ({_describe(x)})" for name, x in arrays.items())
    absent = "" if variable is None else f"it has no {variable!r}, so "
    raise _Refused(f"{absent}set `variable` to one of {listing}" if arrays else "no numbers")


def _describe(array: NDArray[Any]) -> str:
    return f"{' × '.join(map(str, array.shape))} {array.dtype}".removesuffix(" object").strip()


def _from_cells(
    cells: NDArray[Any], source: str, separator: str, header: bool | None, index: bool | None
) -> Table:
    if not any(map(_NUMERAL.fullmatch, cells.flat)):
        raise _Refused("no numbers")
    filled = cells != ""
    rows, columns = np.flatnonzero(filled.any(1)), np.flatnonzero(filled.any(0))
    top, bottom, set_aside = rows[0], rows[-1] + 1, []
    while len(columns) > 1 and not filled[top, columns[1] :].any() and _are_words(cells[top]):
        set_aside.append(f"row {top + 1} as a title")
        top = rows[len(set_aside)]
    left = np.flatnonzero(filled[top:].any(0))[0]
    unstated = index is None
    header, index = _find_labels(cells[top:bottom, left:], header, index)
    set_aside += [f"row {top + 1} as a header"] * header
    set_aside += [f"column {_letters(left)} as an index"] * index
    top, left = top + header, left + index
    if not filled[top:, left:].any():
        raise _Refused("no numbers beside its labels. Set `header` or `index` to False")
    # A named column must have values, but between spaces a name may be several words.
    right = np.flatnonzero(filled[top if separator == " " else top - header :].any(0))[-1] + 1
    body = cells[top:bottom, left:right]
    values = np.vectorize(_number, otypes=[np.float64])(body)
    bad, why = ~np.isfinite(values), "not a finite number"
    row, column = np.unravel_index(bad.argmax(), bad.shape)
    if _are_words(body[row, column : column + 1]):
        why += ". If the row holds labels, set `header` to True" * (not row and not header)
        why += ". If the column holds labels, set `index` to True" * (not column and not index)
    elif row == column == 0 and body[0, 0] == "" and not header and not index:
        why += ". If it is the corner of labels, set `header` and `index` to True"
    _refuse(bad, cells, top, left, why)
    _refuse_thousands(body, cells, top, left, separator)
    if unstated and len(body) > 2:
        why = "and its column counts up like an index. Delete it, or set `index` to keep it"
        _refuse(np.array([[*map(_counts_up, body.T)]]), cells, top, left, why)
    return Table(values, source, tuple(set_aside))


def _refuse_thousands(
    body: NDArray[Any], cells: NDArray[Any], top: int, left: int, separator: str
) -> None:
    text = " ".join(body.flat)
    mark = "," if "," in text else "."
    if mark not in text or (mark == "." and separator != ";"):
        return
    marked = np.vectorize(lambda cell: mark in cell, otypes=[bool])(body)
    grouped = all(re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3} *", cell) for cell in body[marked])
    # Semicolons go with decimal commas, so 1,234 in every cell is a format of three decimals.
    three_decimals = (separator, mark) == (";", ",") and marked.all()
    if (mark == "," and "." in text) or (grouped and not three_decimals):
        doubt = f"where '{mark}' may mark decimals or thousands"
        fix = "Save it as .xlsx, or with one decimal sign and no thousands separator"
        _refuse(marked, cells, top, left, f"{doubt}. {fix}")


def _find_labels(cells: NDArray[Any], header: bool | None, index: bool | None) -> tuple[bool, bool]:
    names, corner = cells[0, : np.flatnonzero(cells[0] != "")[-1] + 1], cells[0, 0]
    if corner == "":
        # Between plain numbers an empty corner is a gap, and is refused as one.
        sides = names[1:], cells[1:, 0]
        if header or index or any(_are_words(side) or _counts_up(side) for side in sides):
            return header is not False, index is not False
    if header is None:
        numbered = names if _count_numerals([corner]) else names[1:]
        header = _are_words(names) or _is_numbering(numbered, "header")
    if index is None:
        column = cells[int(header) :, 0]
        index = _are_words(column) or _is_numbering(column, "index")
        # R's write.table leaves out the corner, and its row names may be any numbers.
        if header and not index and 1 < len(names) == (cells[1:2] != "").sum() - 1:
            raise _Refused("the header is one cell short. Set `index` to True or False")
    return header, index


def _count_numerals(cells: Iterable[str]) -> int:
    return sum(bool(_NUMERAL.fullmatch(cell)) for cell in cells)


def _are_words(cells: NDArray[Any]) -> bool:
    # In a row, the first cell may be the label of values that are all missing.
    rest = cells[1:] if any(cells[1:]) else cells
    return not _count_numerals(cells) and not all(map(_MISSING.fullmatch, rest))


def _counts_up(cells: NDArray[Any]) -> bool:
    return len(cells) > 1 and any(
        all(_number(cell) == start + i for i, cell in enumerate(cells)) for start in (0, 1)
    )


def _is_numbering(cells: NDArray[Any], option: str) -> bool:
    if len(cells) == 2 and _counts_up(cells):  # It may as well be an atom in the plane.
        raise _Refused(f"{', '.join(cells)} may be data. Set `{option}` to True or False")
    return _counts_up(cells)


def _number(cell: str) -> float:
    try:
        return np.nan if "_" in cell else float(cell.replace(",", "."))  # Python reads 1_2 as 12.
    except ValueError:
        return np.nan


def _refuse(bad: NDArray[np.bool_], cells: NDArray[Any], top: int, left: int, why: str) -> None:
    """Name the first bad cell as a spreadsheet does. `bad` starts at `cells[top, left]`."""
    if bad.any():
        row, column = np.argwhere(bad)[0] + (top, left)
        found = f"holds '{cells[row, column]}'" if cells[row, column] != "" else "is empty"
        raise _Refused(f"row {row + 1}, column {_letters(column)} {found}, {why}")


def _letters(column: int) -> str:
    return "" if column < 0 else _letters(column // 26 - 1) + chr(ord("A") + column % 26)
