"""The arguments that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from disjunct._urls import is_url
from disjunct.errors import DisjunctError
from disjunct.io.read_options import ReadOptions
from disjunct.models.spec import ALERT_RULES, CARD_RULES, RULE_CONDITIONS

# The headings of --help. An option without one is among the first few, which most people need.
RULES = "Scorecards and alerts"
ROLES = "Columns with a role"
OUTCOME = "The outcome"
FLAGGING = "Which rows to flag"
OUTPUT = "More output"
RUNNING = "Running"
READING = "Reading the table"

Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A file, a folder of Parquet, a Delta table, a database's URL with --query, - for "
        "standard input, or a bundled set such as pima.",
    ),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL.json", help="A model saved by disjunct fit.")]
Target = Annotated[
    str | None, Option(metavar="COL", help="The column to predict.", show_default="the last")
]
Positive = Annotated[
    list[str] | None,
    Option(
        metavar="LABEL",
        help="The class to find, or several as A,B; the others are merged.",
        show_default="the rarest",
    ),
]
Negative = Annotated[
    list[str] | None,
    Option(
        metavar="CLASS,...",
        help="The classes that count as negative. Rows of any third class are left out.",
        show_default="all others",
        rich_help_panel=OUTCOME,
    ),
]


def role_option(text: str, metavar: str = "COL", default: str | bool = False) -> Any:
    return Option(metavar=metavar, help=text, show_default=default, rich_help_panel=ROLES)


Group = Annotated[
    str | None,
    role_option("Rows that share this are not independent. Give duplicates for equal rows."),
]
Time = Annotated[str | None, role_option("Always test on later rows than were trained on.")]
Weight = Annotated[str | None, role_option("How much of the population each row stands for.")]
Amount = Annotated[
    str | None, role_option("What is at stake in each row. Flag by expected amount.")
]
Protected = Annotated[
    list[str] | None,
    role_option("Never learn from these columns, and give the results by them.", "A,B"),
]
FlagMeans = Annotated[
    str | None,
    role_option(
        "What being flagged is for the people in a protected group.",
        "harm|benefit",
        "give both ratios",
    ),
]
ReasonsFrom = Annotated[
    str,
    Option(
        metavar="average|cutoff",
        help="Compare each row with the average row, or with those just short of the cut.",
        rich_help_panel=OUTPUT,
    ),
]
CostRatio = Annotated[
    float | None,
    Option(
        metavar="R",
        help="A missed positive costs R false alarms.",
        show_default="balance the rates",
        rich_help_panel=FLAGGING,
    ),
]
Budget = Annotated[
    str | None, Option(metavar="SHARE", help="Flag about this share of the rows, such as 5%.")
]
Top = Annotated[
    int | None,
    Option(
        min=1,
        metavar="N",
        help="Flag the N riskiest rows, whatever the threshold.",
        rich_help_panel=FLAGGING,
    ),
]
Per = Annotated[
    str | None,
    Option(
        metavar="COL",
        help="With --top: so many for each value of this, or each day.",
        rich_help_panel=FLAGGING,
    ),
]
FollowUp = Annotated[
    str | None,
    Option(
        metavar="COL",
        help="How long each case ran: until its event, or until last seen.",
        rich_help_panel=OUTCOME,
    ),
]
Horizon = Annotated[
    float | None,
    Option(
        metavar="N",
        help="With --follow-up: predict the event by this time.",
        rich_help_panel=OUTCOME,
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, with fractions, in place of tables.")]
Page = Annotated[Path | None, Option(metavar="PAGE.html", help="Also write a page to this file.")]
Seed = Annotated[
    int,
    Option(
        min=0, metavar="N", help="The same seed gives the same results.", rich_help_panel=RUNNING
    ),
]
Jobs = Annotated[int, Option(metavar="N", help="Cores to use; -1 is all.", rich_help_panel=RUNNING)]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run the folds on this Dask cluster.", rich_help_panel=RUNNING),
]
Dialect = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Of the SQL: sqlite, duckdb, postgres, mysql, spark, bigquery, snowflake or tsql.",
    ),
]
Raw = Annotated[
    bool,
    Option(
        "--raw", help="Do not escape CSV text that looks like a formula.", rich_help_panel=OUTPUT
    ),
]
TestFile = Annotated[
    str | None,
    Option(metavar="DATA", help="Judge the rules on these labelled rows, unseen in training."),
]


def rule_option(metavar: str, text: str, default: str | bool = False, *flags: str) -> Any:
    return Option(
        *flags,
        metavar=metavar or None,
        help=text,
        show_default=default,
        rich_help_panel=RULES,
    )


MaxRules = Annotated[
    str | None,
    rule_option(
        "N|all",
        "The most rules. With all, a card is the full model.",
        f"{CARD_RULES}, or {ALERT_RULES} alerts",
    ),
]
MaxConditions = Annotated[
    int | None, rule_option("N", "The most conditions in a rule.", str(RULE_CONDITIONS))
]
PolicyFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="What a card must keep to, in TOML: directions, bands, a scale."),
]
Derive = Annotated[
    bool, rule_option("", "Look for ratios, differences and totals of columns.", False, "--derive")
]
NoRamps = Annotated[
    bool, rule_option("", "Give every rule all of its points or none.", False, "--no-ramps")
]


def _reading(metavar: str, text: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar or None, help=text, rich_help_panel=READING)


_READING: dict[str, tuple[Any, Any]] = {
    "query": (str | None, _reading("SQL", "What to read from a database's URL.")),
    "nominal": (list[str] | None, _reading("A,B", "Columns to read as categories.")),
    "numeric": (list[str] | None, _reading("A,B", "Columns to read as numbers.")),
    "ignore": (list[str] | None, _reading("A,B", "Columns to leave out.")),
    "separator": (str | None, _reading("CHAR", "A character, tab or whitespace.")),
    "decimal": (str | None, _reading("MARK", "The decimal mark: . or ,")),
    "encoding": (str | None, _reading("NAME", "Such as utf-8 or cp1251.")),
    "header": (
        bool | None,
        _reading("", "Whether the first row names the columns.", "--header/--no-header"),
    ),
    "skip_rows": (int | None, _reading("N", "Lines to skip at the top.")),
    "sheet": (str | None, _reading("NAME", "A workbook's sheet, by name or number.")),
    "missing": (
        list[str] | None,
        _reading("TEXT", "Another way to write a missing value. Repeatable."),
    ),
    "date_order": (str | None, _reading("dmy|mdy", "How to read 01/02/2024.")),
    "keep_case": (bool | None, _reading("", "Keep Yes and yes apart.", "--keep-case")),
}


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, which it receives as one argument, `reading`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {name: value for name in _READING if (value := arguments.pop(name)) is not None}
        options: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in given.items()
        }
        reading = ReadOptions(**options)
        if reading.query is not None:
            _require_database_for_query(arguments.get("data"), arguments.get("test"))
        command(**arguments, reading=reading)

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    parameters += [
        inspect.Parameter(name, keyword, default=None, annotation=Annotated[kind, option])
        for name, (kind, option) in _READING.items()
    ]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def _require_database_for_query(data: str | None, test: str | None) -> None:
    """The query is run on whichever of the two tables is a URL, so they may not be the same."""
    if not is_url(data or "") and not is_url(test or ""):
        raise DisjunctError(
            "A query needs a database.",
            "Give its URL, such as postgresql://user@host/name or sqlite:///file.db, or leave out "
            "{query}.",
        )
    if data == test:
        raise DisjunctError(
            "The one query would give the training rows as the test rows too.",
            "Leave out {test}, and check the model with `disjunct evaluate` and another {query}.",
        )


def as_arguments(reading: ReadOptions) -> list[str]:
    """The options again, for a command that the user can copy."""
    arguments = []
    for name in _READING:
        value, flag = getattr(reading, name), "--" + name.replace("_", "-")
        if value != getattr(ReadOptions(), name):
            if isinstance(value, bool):
                arguments.append(flag if value else "--no-header")
            else:
                values = value if isinstance(value, tuple) else (value,)
                arguments += [part for each in values for part in (flag, str(each))]
    return arguments


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def as_flag(option: str, value: str | None) -> str:
    """How the command words an option that a note or an error names."""
    if option in ("keep", "leave_out"):
        return f"--{value}" if option == "keep" else "leave it out with --ignore"
    return f"--{option.replace('_', '-')} {value or ''}".strip()
