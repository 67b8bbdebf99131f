"""Know again the tables that shaped a model, on which it would look better than it is."""

from msgspec.structs import replace

from disjunct.models.marks import has_seen_many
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
    return tuple(dict.fromkeys([replace(own, marks=model.baseline.marks), *inherited]))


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
    """Is shown some labelled rows, whole or in parts, and then tells whether they are known.

    `known` are the tables that shaped a model. Its `test` file did not, but gave its figures.
    """

    def __init__(
        self, known: tuple[KnownTable, ...], schema: Schema, test: KnownTable | None = None
    ) -> None:
        self._known = known
        self._test = test
        positions = {column.name: position for position, column in enumerate(schema)}
        self._digests: dict[KnownTable, Digest] = {}
        for table in (*known, test) if test else known:
            # Without a column, a digest would only count the classes.
            if table.columns and set(table.columns) <= set(positions):
                self._digests[table] = Digest([positions[name] for name in table.columns])

    @property
    def columns(self) -> set[int]:
        """Those that it needs to be shown."""
        return {column for digest in self._digests.values() for column in digest.columns}

    def add(self, rows: Table) -> None:
        for digest in self._digests.values():
            digest.add(rows)

    def is_test(self) -> bool:
        return self._test is not None and self._is_whole(self._test)

    def how_seen(self, sample: Table, subject: str = "the model") -> str:
        """A sentence, or nothing if the rows are new. `sample` has all or some of them."""
        if any(map(self._is_whole, self._known)):
            which = "they"
        elif any(has_seen_many(table.marks, sample) for table in self._known if table.marks):
            which = "many of them"
        else:
            return ""
        return f"These rows flatter {subject}: {which} trained it, or one that it came from."

    def _is_whole(self, table: KnownTable) -> bool:
        return table in self._digests and table.digest == str(self._digests[table])


def how_seen(known: tuple[KnownTable, ...], rows: Table) -> str:
    recogniser = Recogniser(known, rows.schema)
    recogniser.add(rows)
    return recogniser.how_seen(rows)
