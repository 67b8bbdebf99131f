"""Read a policy from a TOML file, or from a dict of the same shape."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from disjunct._files import jsonable
from disjunct.errors import DisjunctError, shortened, unknown
from disjunct.policy.clashes import check_card, check_column, check_rule
from disjunct.policy.places import at, column_place, derived_place, rule_place, toml_value
from disjunct.policy.records import (
    MOST_POCKET_POINTS,
    CardPolicy,
    ColumnPolicy,
    KnownTable,
    Policy,
    Record,
    RulePolicy,
    Scale,
)

GivenPolicy = str | PathLike[str] | Mapping[str, Any] | None
OwnRecord = TypeVar("OwnRecord", bound=Record)

_NUMBER = "a number"
_ABOVE_ZERO = "a number above 0"
_WHOLE = "a whole number"
_TEXT = "text in quotes"
_TRUTH = "true or false"
# What each key takes, for the error when it is given something else.
_TAKES: dict[type[Record], dict[str, str]] = {
    Scale: {"points": _NUMBER, "odds": _ABOVE_ZERO, "double": _ABOVE_ZERO},
    CardPolicy: {
        "shape": '"slopes" or "bands"',
        "max_points": f"{_WHOLE} from 1 to {MOST_POCKET_POINTS}",
        "bands": "a list of totals, such as [560, 600]",
        "search": _TRUTH,
        "base": _NUMBER,
        "double": _ABOVE_ZERO,
    },
    ColumnPolicy: {
        "label": _TEXT,
        "direction": '"up", "down" or "any"',
        "cuts": "a list of numbers or dates, such as [30, 40]",
        "order": 'a list of levels, such as ["low", "high"]',
        "groups": 'lists of levels, such as [["a", "b"], ["c"]]',
        "points": "a list of whole numbers, with a pair such as [0, 12] for a slope",
        "other": _WHOLE,
        "special": "a list of numbers, such as [-9, -8]",
        "special_points": "a list of whole numbers",
        "missing": '"worst", "average", "learned" or whole points',
        "required": _TRUTH,
        "reason": _TEXT,
        "missing_reason": _TEXT,
        "code": _TEXT,
        "protected": _TRUTH,
        "can_change": '"up", "down" or the two ends of a range, such as [0, 40]',
    },
    RulePolicy: {"where": _TEXT, "points": _WHOLE, "ramp_to": _NUMBER, "missing": _WHOLE},
    KnownTable: {
        "columns": "a list of names",
        "digest": _TEXT,
        "name": _TEXT,
        "marks": "only what the export wrote",
    },
}


def read_policy(given: GivenPolicy) -> Policy | None:
    if given is None:
        return None
    try:
        return _policy_of(_decoded(Path(given)) if isinstance(given, str | PathLike) else given)
    except RecursionError:
        raise DisjunctError(
            "The policy is nested too deeply. No key takes more than a list of lists."
        ) from None


def _policy_of(given: object) -> Policy:
    with at("the top"):
        document = _table(_plain(given))
        for key in document:
            if key not in Policy.__struct_fields__:
                raise unknown("section", key, Policy.__struct_fields__)

    with at("[scale]"):
        scale = _record(Scale, document["scale"]) if "scale" in document else None
    with at("[card]"):
        card = _record(CardPolicy, document.get("card", {}))
        check_card(card, scale)
    with at("[columns]"):
        column_tables = _table(document.get("columns", {}))
    columns = {}
    for name, table in column_tables.items():
        with at(column_place(name)):
            columns[name] = _record(ColumnPolicy, table)
            check_column(columns[name], card)

    rules = []
    for index, table in enumerate(_repeated(document, "rules", "rule")):
        with at(rule_place(index)):
            rules.append(_record(RulePolicy, table))
            check_rule(rules[-1], card)
    known_tables = _repeated(document, "learned_from", "table")
    with at("[[learned_from]]"):
        known = tuple(_record(KnownTable, table) for table in known_tables)
    derived = _derived(document.get("derived", {}))
    return Policy(scale, card, columns, tuple(rules), derived, known)


def _repeated(document: dict[str, Any], key: str, noun: str) -> list[object]:
    tables = document.get(key, [])
    if not isinstance(tables, list):
        raise DisjunctError(f"In the policy, start each {noun} with [[{key}]], in double brackets.")
    return tables


def _derived(value: object) -> dict[str, str]:
    with at("[derived]"):
        derived = _table(value)
    for name, sql in derived.items():
        with at(derived_place(name)):
            if not name.strip() or not isinstance(sql, str):
                raise DisjunctError('It takes a name and SQL in quotes: share = "LOAN / VALUE".')
    return derived


def _decoded(path: Path) -> Any:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise DisjunctError(
            f"Cannot read the policy {str(path)[:200]}: {error.strerror}. Check the path."
        ) from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DisjunctError(
            f"The policy {path} is not TOML in UTF-8: {error}. Put text, and a column name that "
            'has spaces, in quotes: [columns."Loan amount"].'
        ) from error


def _plain(given: object) -> object:
    """With dates as text, and NumPy's values as Python's."""

    def from_numpy(value: Any) -> object:
        if not hasattr(value, "tolist"):
            raise DisjunctError(f"A {type(value).__name__} is no value of TOML. Use a plain one.")
        return value.tolist()

    return jsonable(msgspec.to_builtins(given, str_keys=True, enc_hook=from_numpy))


def _table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise DisjunctError(f"It should be a table of keys, not {shortened(toml_value(value))}.")
    return value


def _record(kind: type[OwnRecord], value: object) -> OwnRecord:
    table = _table(value)
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    values = {}
    for key, given in table.items():
        if key not in fields:
            raise unknown("key", key, fields)
        try:
            values[key] = msgspec.convert(given, fields[key].type)
        except msgspec.ValidationError as error:
            raise DisjunctError(
                f"The key {key} takes {_TAKES[kind][key]}, not {shortened(toml_value(given))}."
            ) from error
    for key, field in fields.items():
        if field.required and key not in table:
            raise DisjunctError(f"The key {key} is missing. Add it.")
    return kind(**values)
