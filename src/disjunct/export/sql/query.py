"""The whole query: a step that reads the cells, one with the rules, and last the answers."""

from typing import NamedTuple

from disjunct.errors import DisjunctError
from disjunct.export.nodes.answers import Answers, alert_answers, card_answers
from disjunct.export.nodes.cells import Cells
from disjunct.export.nodes.reasons import NO_TEXT, card_reasons, rule_reasons
from disjunct.export.nodes.trees import tree_answers
from disjunct.export.sql.dialects import Dialect
from disjunct.export.sql.writer import Step, Writer
from disjunct.io.writers import unused_name
from disjunct.models.extras import extra_names
from disjunct.models.model import Model
from disjunct.rules.formulas import FirstMatch, LeafScores, SumOfPoints

ANSWERS = ("probability", "prediction", "rule")
MOST_NESTED_STEPS = 7  # beyond it, or with reasons or expressions, SQLite's parser may overflow


class Target(NamedTuple):
    """Where the query is to run."""

    dialect: Dialect
    table: str | None
    kept: tuple[str, ...] | None  # the table's columns that it is to yield; None is all of them


def as_sql(model: Model, target: Target, n_reasons: int) -> str:
    dialect = target.dialect
    answer_names = [*ANSWERS, *extra_names(model, n_reasons, _shows_points(model, n_reasons))]
    steps, answers = _written(model, dialect, answer_names, n_reasons)

    table_names = {column.name: column.table_name for column in model.sources.schema}
    names = [table_names.get(each, each) for each in (*model.left_out, *model.input_names())]
    names = list(dict.fromkeys(names))
    clashes = {name.lower() for name in names} & set(answer_names)
    # These two engines rename the later of two equal names in a subquery; the others refuse them.
    renames = clashes == {ANSWERS[0]} and dialect.name in (None, "sqlite", "duckdb")
    kept = ["data.*"]
    if target.kept is not None:
        renames = False
        names = [table_names.get(each, each) for each in target.kept]
        kept = [_kept(name, names, answer_names, dialect) for name in names]
    elif clashes and not renames:
        working = [name for step in steps for name in step.columns]
        kept = [*(_kept(name, names, answer_names, dialect) for name in names), *working]

    starts_with_steps = bool(n_reasons or model.sources.derived) or len(steps) > MOST_NESTED_STEPS
    listed_steps = []
    source = _source(model, target, names)
    for step in steps:
        items = [f"{sql} AS {name}" for name, sql in step.columns.items()]
        text = select(["data.*", *items], source) + dialect.spell("end of step")
        source = f"( /* step: {step.name} */\n{text}\n) AS data"
        if starts_with_steps:
            listed_steps.append(f"dj_{step.name} AS (\n{text}\n)")
            source = f"dj_{step.name} AS data"
    query = select([answers[0], *kept, *answers[1:]], source)
    if renames:
        query = f"SELECT * FROM (\n{query}\n) AS data"
    if listed_steps:
        query = f"WITH {', '.join(listed_steps)}\n{query}"
    return dialect.checked(f"{query}\n")


def _shows_points(model: Model, n_reasons: int) -> bool:
    """A card's query does if it gives reasons, or if the policy gave its totals a meaning."""
    if not isinstance(model.formula(), SumOfPoints):
        return False
    policy = model.policy
    return bool(n_reasons or policy.scale or policy.card.max_points or policy.card.bands)


def _written(
    model: Model, dialect: Dialect, answer_names: list[str], n_reasons: int
) -> tuple[list[Step], list[str]]:
    """The steps, and each answer with its name."""
    rules, outputs = _answers(model, n_reasons)
    roots = [outputs.get(name, NO_TEXT) for name in answer_names]  # a card may lack a fifth reason
    schema = model.sources.schema
    is_tree = isinstance(model.formula(), LeafScores)
    cells = Cells(roots, schema, model.reading.missing, is_tree, dialect.widens_singles)
    rules = [cells.bound(each) for each in rules]
    roots = [cells.bound(each) for each in roots]

    # Qualified, because SQLite reads a quoted name that matches no column as a string.
    writer = Writer(dialect, "data.", {column.table_name.lower() for column in schema})
    writer.add_step("cells", cells.read_columns)
    writer.add_step("derived", cells.derived_columns)
    writer.add_step("rules", rules)
    answers = [
        f"{writer.write(root)} AS {dialect.identifier(name) if dialect.name == 'tsql' else name}"
        for root, name in zip(roots, answer_names, strict=True)
    ]
    return writer.steps, answers


def _answers(model: Model, n_reasons: int) -> Answers:
    match model.formula():
        case SumOfPoints() as formula:
            answers = card_answers(model, formula)
            reasons = model.reasons_by_column()
            if n_reasons and reasons is None:
                raise DisjunctError(
                    "This card is from an earlier release, and lacks the average row that reasons "
                    "in SQL need.",
                    "Write it out with {format=policy}, and fit that on its training rows.",
                )
            if n_reasons and reasons:
                answers.outputs.update(card_reasons(model, reasons, answers.rules, n_reasons))
            return answers
        case FirstMatch() as formula:
            answers = alert_answers(model, formula)
            answers.outputs.update(rule_reasons(model, model.rule_codes(), n_reasons))
            return answers
        case LeafScores() as formula:
            if n_reasons:
                raise DisjunctError(
                    "A tree's one reason is its rule, whose number the SQL gives.",
                    "Leave out {reasons}, and take the rules' words from {format=csv}.",
                )
            return tree_answers(model, formula)


def _source(model: Model, target: Target, kept: list[str]) -> str:
    """Without the columns that are not wanted, which may be an earlier query's working columns."""
    dialect = target.dialect
    table = f"{dialect.table(target.table)} AS data" if target.table else "data"
    needed = [column.table_name for column in model.sources.needed_columns]
    by_key = {name.lower(): name for name in [*kept, *needed]}
    if target.kept is None or not by_key:
        return table
    wanted = [dialect.column(name, "data.") for name in by_key.values()]
    return f"({select(wanted, table)}) AS data"


def select(items: list[str], source: str) -> str:
    return "SELECT " + ",\n  ".join(items) + f"\nFROM {source}"


def _kept(name: str, names: list[str], answer_names: list[str], dialect: Dialect) -> str:
    """An input column, renamed as `predict` renames it if an answer has its name."""
    own = dialect.column(name, "data.")
    if name.lower() not in answer_names:
        return own
    return f"{own} AS {dialect.column(unused_name(f'input_{name}', set(names)))}"
