"""Lay the module out: the model first, and then the code that every model needs."""

import ast
from typing import Any

from disjunct._text import visible
from disjunct._version import __version__
from disjunct.export.nodes.answers import factor_points
from disjunct.export.nodes.cells import derived_value
from disjunct.export.python import answers, cells, functions
from disjunct.export.python.code import expression, function_lines, literal
from disjunct.export.python.copying import Copied, names_in
from disjunct.expressions.inputs import kind_of
from disjunct.models.grades import band_starts
from disjunct.models.model import Model
from disjunct.rules.as_nodes import RuleNodes
from disjunct.rules.conditions import Rule, columns_of
from disjunct.rules.deciders import paths_by_column
from disjunct.rules.formulas import FirstMatch, SumOfPoints
from disjunct.rules.reasons import FINE, Citation
from disjunct.table.schema import Column

HEADING = f'''"""A model from disjunct {__version__}. It needs only Python 3.11 or later.

`predict` takes one row, as a dict by the names of the columns, with None for a gap. It returns a
dict with the `probability` of the positive class, the `prediction`, the total of `points`, the
`reasons` with their `reason_codes`, and the number of the `rule` that most explains the answer.

The model comes first. To change it, fit it again rather than edit this file.
"""

from __future__ import annotations'''
DIVIDER = "# The rest is the same for every model: how cells are read, and how the answers follow."
LONGEST_LINE = 90  # which leaves room for a key before it


class _Name(str):
    """One of the module's own functions, where it stands among data."""

    def __repr__(self) -> str:
        return str(self)


def as_python(model: Model, n_reasons: int) -> str:
    formula = model.formula()
    if isinstance(formula, SumOfPoints):
        answer = "card_answers"
        rules, facts = _card(model, formula, n_reasons)
    else:
        assert isinstance(formula, FirstMatch)
        answer = "alert_answers"
        rules, facts = _alerts(model, formula)
    facts = _common_facts(model, n_reasons) | facts
    reading, tables, readers = _reading(model)
    predict = _function("predict(row: dict) -> dict", [f"return {answer}(read(row), MODEL)"])
    own = "\n\n\n".join([predict, *rules, _assigned("MODEL", facts), *reading, *tables])

    copied = Copied()
    for name in sorted(set(names_in(ast.parse(f"{own}\n{readers}")))):
        for module in (cells, answers, functions):
            copied.add(module.__name__, name)
    return (
        f"{HEADING}\n\n{copied.imports()}\n\n\n{own}\n\n\n{DIVIDER}\n\n{copied.source()}\n\n\n"
        f"{readers}\n"
    )


def _common_facts(model: Model, n_reasons: int) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "target": model.target.name,
        "positive": model.classes[1],
        "negative": model.classes[0],
        "reasons": n_reasons,
    }
    if model.amount:
        facts["amount"] = model.schema[model.amount.column].name
        facts["amount threshold"] = model.amount_threshold
    return facts


def _card(model: Model, card: SumOfPoints, n_reasons: int) -> tuple[list[str], dict[str, Any]]:
    conditions = RuleNodes(model.schema)
    reasons = model.reasons_by_column()
    sources = []
    rules = []
    for number, (factor, text) in enumerate(zip(card.factors, model.rule_texts(), strict=True), 1):
        lines = function_lines(factor_points(factor, conditions))
        sources.append(_function(f"rule_{number}(x)", lines, text))
        rule: dict[str, Any] = {"points": _Name(f"rule_{number}")}
        rules.append(rule)
        if reasons is None:
            continue
        rule["usual"] = reasons.reference[number - 1]
        columns = columns_of([factor.rule])
        if len(columns) == 1:
            rule["column"] = model.schema[columns.pop()].name
        else:
            rule["causes"] = _Name(f"causes_of_rule_{number}")
            lines = _causes_lines(factor.rule, conditions)
            about = "The columns that decide whether it holds. They share its points as reasons."
            sources.append(_function(f"causes_of_rule_{number}(x)", lines, about))
    facts: dict[str, Any] = {
        "rules": rules,
        "start": float(card.constant),
        "base": float(card.base),
        "double": float(card.double),
        "threshold": model.threshold,
        "bands": tuple(map(float, band_starts(model))),
        "strongest": tuple((card.by_strength() + 1).tolist()),
    }
    if reasons is not None:
        facts["least loss"] = reasons.least_loss / FINE
        facts["wording"] = {each.column.name: _wording(each) for each in reasons.citations}
    return sources, facts


def _causes_lines(rule: Rule, conditions: RuleNodes) -> list[str]:
    lines = [f"holds = {expression(conditions.rule(rule))}", "causes = []"]
    for column, paths in paths_by_column(rule).items():
        ways = [
            " and ".join(f"({expression(conditions.rule(part))}) == holds" for part in path)
            for path in paths
        ]
        name = literal(conditions.schema[column].name)
        lines += [f"if {' or '.join(ways)}:", f"    causes.append({name})"]
    return [*lines, "return causes"]


def _wording(citation: Citation) -> dict[str, Any]:
    column = citation.column
    wording: dict[str, Any] = {
        "code": citation.code,
        "before value": citation.before_value,
        "if missing": citation.if_missing,
    }
    special: tuple[object, ...] = citation.special
    if column.kind == "nominal":
        wording["if unseen"] = citation.if_unseen
        special = tuple(column.show(code) for code in citation.special)
    else:
        wording["if unreadable"] = citation.if_unseen
        if not column.is_date:
            wording["decimals"] = citation.decimals
    if special:
        wording |= {"special": special, "before special": citation.before_special}
    return wording


def _alerts(model: Model, alerts: FirstMatch) -> tuple[list[str], dict[str, Any]]:
    conditions = RuleNodes(model.schema)
    sources = []
    rules = []
    described = zip(alerts.rules, model.rule_texts(), model.rule_codes(), strict=True)
    for number, (rule, text, code) in enumerate(described, start=1):
        sources.append(_function(f"rule_{number}(x)", function_lines(conditions.rule(rule)), text))
        rules.append(
            {
                "number": number,
                "holds": _Name(f"rule_{number}"),
                "rate": float(alerts.rates[number]),
                "reason": text,
                "code": code,
            }
        )
    threshold = None if alerts.flags_any else model.threshold
    return sources, {"rules": rules, "other rate": float(alerts.rates[0]), "threshold": threshold}


def _reading(model: Model) -> tuple[list[str], list[str], str]:
    """The functions that read a row, the tables of its columns, and the lines that join the two."""
    sources = model.sources
    tables: dict[str, dict[str, Any]] = {
        "COLUMNS": {
            sources.schema[index].name: _how_to_read(sources.schema[index], model)
            for index in sorted(sources.encoded)
        },
        "TEXTS": {},
        "DERIVED_LEVELS": {},
    }
    lines = ["x = read_cells(row, READ_COLUMNS)"]
    tidy_names = {column.header: column.name for column in sources.needed_columns if column.header}
    if tidy_names:
        renamed = f"{tidy_names!r}.get(name, name): cell for name, cell in row.items()"
        lines.insert(0, f"row = {{{renamed}}}")
    if sources.derived:
        lines.append("texts = read_cells(row, READ_TEXTS)")
    derived = []
    for number, (index, own) in enumerate(sources.derived.items(), start=1):
        column = model.schema[index]
        name = literal(column.name)
        value = f"derived_{number}(x, texts)"
        body = function_lines(derived_value(column, sources.schema))
        derived.append(_function(value, body, own.words))
        if column.kind == "numeric":
            value = f"finite({value})"
        elif not own.is_condition:
            tables["DERIVED_LEVELS"][column.name] = _how_to_read(column, model)
            value = f"READ_DERIVED_LEVELS[{name}]({value})"
        lines.append(f"x[{name}] = {value}")
        for each in own.inputs:
            if kind_of(each) == "text":
                tables["TEXTS"][each.name] = {"kind": "text", "levels": each.levels}

    if not sources.derived:
        del tables["TEXTS"]
    if not tables["DERIVED_LEVELS"]:
        del tables["DERIVED_LEVELS"]
    readers = [
        f"READ_{name} = readers_for({name}, {'()' if name == 'DERIVED_LEVELS' else 'GAP_CODES'})"
        for name in tables
    ]
    assigned = [_assigned(name, table) for name, table in tables.items()]
    assigned.append(_assigned("GAP_CODES", model.reading.missing))
    return [_function("read(row)", [*lines, "return x"]), *derived], assigned, "\n".join(readers)


def _how_to_read(column: Column, model: Model) -> dict[str, Any]:
    if column.kind == "nominal":
        return {"kind": "level", "levels": column.levels}
    if column.is_date:
        order = model.reading.date_order or column.notation
        return {"kind": "date", "order": order, "first year": column.first_year}
    mark = model.reading.decimal or column.notation or "."
    how: dict[str, Any] = {"kind": "number", "decimal mark": mark}
    if column.open_ends:
        how["open ends"] = dict(column.open_ends)
    return how


def _function(signature: str, lines: list[str], about: str = "") -> str:
    """`about` may hold the user's text, which cannot end its comment once it is made visible."""
    comment = f"# {visible(about)}\n" if about else ""
    return f"{comment}def {signature}:\n" + "\n".join(f"    {line}" for line in lines)


def _assigned(name: str, data: object) -> str:
    return f"{name} = {_written(data, len(name))}"


def _written(data: object, used_width: int) -> str:
    """On one line if it fits, and otherwise with an item a line."""
    inner_width = used_width + 4
    if isinstance(data, dict):
        brackets = "{}"
        items = [f"{key!r}: {_written(each, inner_width)}" for key, each in data.items()]
    elif isinstance(data, list):
        brackets = "[]"
        items = [_written(each, inner_width) for each in data]
    else:
        return literal(data)
    line = f"{brackets[0]}{', '.join(items)}{brackets[1]}"
    if used_width + len(line) < LONGEST_LINE and "\n" not in line:
        return line
    body = "".join(f"\n{item}," for item in items).replace("\n", "\n    ")
    return f"{brackets[0]}{body}\n{brackets[1]}"
