"""What a user can say about a file, in place of what would be detected."""

import codecs
from dataclasses import dataclass

from disjunct.errors import DisjunctError, unknown
from disjunct.table.cell_options import CellOptions

SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "whitespace": " "}
_OTHER_SPELLINGS = {"\\t": "\t", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int = 0
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    date_order: str | None = None
    keep_case: bool = False
    query: str | None = None  # for a database
    # Column names that the file should have, which help to tell its header from its data.
    expected: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise DisjunctError(
                f"The separator {self.separator!r} must be one character other than a quote or a "
                f"line end, or one of: {', '.join(SEPARATOR_NAMES)}."
            )
        if self.decimal not in (None, ".", ","):
            raise unknown("decimal mark", self.decimal or "", [".", ","])
        if self.date_order not in (None, "dmy", "mdy"):
            raise unknown("date order", self.date_order or "", ["dmy", "mdy"])
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError as error:
            raise unknown("encoding", self.encoding or "", ["utf-8", "utf-16", "cp1252"]) from error

    def for_cells(self) -> CellOptions:
        return CellOptions(self.missing, self.decimal, self.date_order)

    @property
    def delimiter(self) -> str | None:
        return (SEPARATOR_NAMES | _OTHER_SPELLINGS).get(self.separator or "", self.separator)
