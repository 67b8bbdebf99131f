"""Read one cell as `predict` reads it. NaN stands for a missing cell of any kind."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from disjunct.io.inference.dates import read_date, read_serial
from disjunct.io.inference.gaps import CURRENCY, GAPS, NUMERIC_GAPS
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.table.schema import UNSEEN, USUAL_FIRST_YEAR, level_text

Reader = Callable[[Any], Any]

UNREADABLE = float("nan")  # a gap like any other, but a reason knows this very one


def readers_for(columns: Mapping[str, Any], missing: tuple[str, ...]) -> dict[str, Reader]:
    """`missing` are the codes that stood for a missing value in training."""
    codes = {*missing, *(read_number(code, ".") for code in missing)}
    readers: dict[str, Reader] = {}
    for name, column in columns.items():
        if column["kind"] == "level":
            levels: Any = SimpleNamespace(levels=column["levels"])
            reader = partial(read_level, levels=levels.levels, codes=LevelCodes(levels))
        elif column["kind"] == "text":
            reader = partial(read_text, levels=column["levels"])
        elif column["kind"] == "date":
            reader = partial(read_moment, order=column["order"], first_year=column["first year"])
        else:
            ends = column.get("open ends", {})
            reader = partial(read_amount, mark=column["decimal mark"], ends=ends)
        readers[name] = partial(read_cell, reader=reader, codes=codes if missing else set())
    return readers


def read_cells(row: Mapping[str, Any], readers: dict[str, Reader]) -> dict[str, Any]:
    if lacking := [name for name in readers if name not in row]:
        raise ValueError(f"The row lacks {lacking}, which the model needs. None will do for a gap.")
    cells = {}
    for name, reader in readers.items():
        try:
            cells[name] = reader(row[name])
        except ValueError as error:
            raise ValueError(f"Column {name!r}: {error}") from None
    return cells


def read_cell(cell: Any, reader: Reader, codes: set[Any]) -> Any:
    if cell is None or type(cell).__name__ in ("NAType", "NaTType") or cell != cell:
        return math.nan
    if codes and (str(cell).strip() in codes or read_number(cell, ".") in codes):
        return math.nan
    return reader(cell)


def read_level(cell: Any, levels: tuple[str, ...], codes: LevelCodes) -> Any:
    """The level as training spelled it, or UNSEEN for a new one."""
    code = codes.code(level_text(cell))
    if code is None:
        return math.nan
    return UNSEEN if code == UNSEEN else levels[code]


def read_text(cell: Any, levels: tuple[str, ...]) -> Any:
    """`levels` are the words that elsewhere mean a gap, but did not in training."""
    text = level_text(cell).strip()
    return math.nan if text in GAPS and text not in levels else text


def read_amount(cell: Any, mark: str, ends: Mapping[str, float]) -> float:
    """`ends` are texts such as <2, each with its value."""
    if isinstance(cell, str) and cell.strip() in ends:
        return ends[cell.strip()]
    number = read_number(cell, mark)
    is_word = math.isnan(number) and str(cell).strip() not in NUMERIC_GAPS
    return UNREADABLE if is_word else number


def read_number(cell: Any, mark: str) -> float:
    """`mark` is the decimal mark to assume. A word is a gap, and a duration is in seconds."""
    if isinstance(cell, int | float):
        number = float(cell)
    elif hasattr(cell, "total_seconds"):
        number = cell.total_seconds()
    elif isinstance(cell, str):
        number = number_in(cell.strip(), mark)
    else:  # through its text, in which a float32's 0.3 is 0.3
        number = number_in(str(cell), ".")
    if math.isinf(number):
        raise ValueError("it is infinite. Give a finite number, or None for a gap.")
    return number


def number_in(text: str, mark: str) -> float:
    """Such as 1,234.5, $12, (12) or 12%."""
    text = re.sub(CURRENCY, "", unicodedata.normalize("NFKC", text))
    text = re.sub("[\u2212\u2013]", "-", text).strip()
    text = re.sub(r"^\(\s*([^-].*?)\s*\)$|^([0-9][0-9.,]*)-$", r"-\1\2", text)
    text = re.sub(r"^([+-])\s+", r"\1", text)
    if re.fullmatch("[+-]?[0-9]{1,3}([ '\u2019][0-9]{3})+([.,][0-9]*)?", text):
        text = re.sub("[ '\u2019]", "", text)
    text = re.sub(r"\s*%$", "e-2", text)
    for decimal, thousands in (",.", ".,") if mark == "," else (".,", ",."):
        whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{thousands}][0-9]{{2,3}})*[{thousands}][0-9]{{3}}"
        digits = rf"(({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?"
        if re.fullmatch(rf"[+-]?({digits}|(?i:inf|infinity))", text):
            return float(text.replace(thousands, "").replace(decimal, "."))
    return math.nan


def read_moment(cell: Any, order: str, first_year: int = USUAL_FIRST_YEAR) -> float:
    """In seconds since 1970. `order` is that of day and month in training, if it showed one."""
    text = cell.isoformat() if isinstance(cell, date) else str(cell).strip()
    if text in NUMERIC_GAPS:
        return math.nan
    readings = {each: read_date(text, each, first_year) for each in ("dmy", "mdy")}
    moments = {seconds for seconds in readings.values() if seconds is not None}
    if len(moments) == 2:
        if not order:
            raise ValueError(f"{text!r} could have the day or the month first. Write 2024-01-31.")
        return readings[order] or 0.0
    seconds = moments.pop() if moments else read_serial(read_number(cell, "."))
    return UNREADABLE if seconds is None else seconds


@cache
def moment(text: str) -> float:
    """A date that a rule names."""
    return read_moment(text, "")
