"""What an export cannot match for certain, so that its user can check it."""

from disjunct.errors import Note, listing
from disjunct.export.nodes.levels import TIME_OF_DAY
from disjunct.io.inference.dates import read_date
from disjunct.io.inference.level_codes import LevelCodes, as_number
from disjunct.models.model import Model
from disjunct.table.schema import Column

LONGEST_IN_BIGQUERY = 1_048_576  # characters


def sql_doubts(model: Model, dialect: str | None, names: str | None, query: str) -> list[Note]:
    notes = cell_doubts(model.sources.needed_columns, dialect)
    if dialect == "bigquery" and len(query) > LONGEST_IN_BIGQUERY:
        text = (
            f"The query has {len(query):,} characters, over BigQuery's limit of "
            f"{LONGEST_IN_BIGQUERY:,}."
        )
        notes.append(Note(text, "Fit a smaller tree, or {treatment=scorecard}.", "warning"))
    if dialect == "tsql":
        notes.append(Note("The query needs SQL Server 2022 or later.", kind="format"))
    return [*notes, *_on_names(model, dialect, names)]


def cell_doubts(columns: list[Column], dialect: str | None) -> list[Note]:
    return [
        Note(f"Column {column.name!r} {doubt}", kind="warning")
        for column in columns
        if (doubt := _in_query(column, dialect))
    ]


def pmml_doubts(model: Model) -> list[Note]:
    durations = [each.name for each in model.sources.needed_columns if each.unit]
    if not durations:
        return []
    text = f"PMML has no durations. Convert {listing(durations)} to seconds before scoring."
    return [Note(text, kind="warning")]


def _in_query(column: Column, dialect: str | None) -> str | None:
    if column.unit and dialect not in ("duckdb", "postgres"):
        return f"is a duration. The query needs it as a number of {column.unit}."
    if column.levels and _may_be_retyped(column):
        return (
            f"has levels such as {listing(column.levels[:2])}, which an engine may respell as "
            "numbers or dates. Store them as text."
        )
    if dialect == "spark" and any(map(TIME_OF_DAY.fullmatch, column.levels)):
        return "has times of day, to which Spark's CSV reader adds a date. Store them as text."
    return None


def _may_be_retyped(column: Column) -> bool:
    """Whether they are all dates, or all numbers of which two are equal, as 1.1 and 1.10 are."""
    if all(as_number(level) is not None for level in column.levels):
        return not LevelCodes(column).is_numbers
    return all(
        read_date(level, "dmy") is not None or read_date(level, "mdy") is not None
        for level in column.levels
    )


def _on_names(model: Model, dialect: str | None, names: str | None) -> list[Note]:
    """These two fold the names of a table that was made without quotes."""
    case = {"postgres": "lower", "snowflake": "upper"}.get(dialect or "")
    own = [column.table_name for column in model.sources.needed_columns]
    if names is not None or case is None or all(name == getattr(name, case)() for name in own):
        return []
    advice = f"If the table was made without quotes around its names, give {{names={case}}}."
    return [Note("The columns are named exactly as in training.", advice, "format")]
