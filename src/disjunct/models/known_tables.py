"""Know again the tables that shaped a model, on which it would look better than it is."""

from collections.abc import Iterable

from disjunct.models.model import Model
from disjunct.policy.records import KnownTable
from disjunct.table.hashes import Digest
from disjunct.table.schema import Schema
from disjunct.table.table import Table


def known_tables(model: Model) -> tuple[KnownTable, ...]:
    """Its training rows, and those of any model or exported card that it came from."""
    inherited = model.refresh.learned_from if model.refresh else model.policy.learned_from
    if model.baseline is None or model.baseline.digest is None:
        return inherited
    own = _as_known(model, model.baseline.digest, model.review.data if model.review else "")
    return tuple(dict.fromkeys([own, *inherited]))


def tested_table(model: Model) -> KnownTable | None:
    """The test file that its fit was given, and that its rules' figures are from."""
    if model.review is None or model.review.test_digest is None:
        return None
    return _as_known(model, model.review.test_digest, "")


def _as_known(model: Model, digest: str, name: str) -> KnownTable:
    """`digest` is of the columns that the model uses."""
    columns = tuple(model.schema[column].name for column in sorted(model.used_columns()))
    return KnownTable(columns, digest, name)


class Recogniser:
    """Is shown some labelled rows, whole or in parts, and then tells which known table they are."""

    def __init__(self, known: Iterable[KnownTable], schema: Schema) -> None:
        positions = {column.name: position for position, column in enumerate(schema)}
        # Without a column, a digest would only count the classes.
        self._digests = {
            table: Digest([positions[name] for name in table.columns])
            for table in known
            if table.columns and set(table.columns) <= set(positions)
        }

    @property
    def columns(self) -> set[int]:
        """Those that it needs to be shown."""
        return {column for digest in self._digests.values() for column in digest.columns}

    def add(self, rows: Table) -> None:
        for digest in self._digests.values():
            digest.add(rows)

    def matches(self) -> list[KnownTable]:
        return [table for table, digest in self._digests.items() if table.digest == str(digest)]


def recognised(known: Iterable[KnownTable], rows: Table) -> list[KnownTable]:
    recogniser = Recogniser(known, rows.schema)
    recogniser.add(rows)
    return recogniser.matches()


def seen_sentence(matches: list[KnownTable], subject: str = "the model") -> str:
    """Empty if there are none."""
    if not matches:
        return ""
    return f"These rows flatter {subject}: they trained it, or one that it came from."
