"""The whole query: read the columns, apply the rules, and name the answers."""

from disjunct.io.writers import unused_name
from disjunct.models.alerts_model import AlertModel
from disjunct.models.model import Model
from disjunct.models.scorecard_model import ScorecardModel
from disjunct.models.sql.columns import Columns
from disjunct.models.sql.dialects import Dialect
from disjunct.models.sql.rule_lists import alert_steps, scorecard_steps
from disjunct.models.sql.trees import tree_steps
from disjunct.models.tree_model import TreeModel

ANSWERS = ("probability", "prediction", "rule")


def as_sql(model: Model, dialect_name: str | None, table: str | None) -> str:
    dialect = Dialect(dialect_name)
    columns = Columns(model.schema, dialect, unseen_as_gaps=model.kind == "tree")
    if isinstance(model, ScorecardModel):
        steps = scorecard_steps(model, columns)
    elif isinstance(model, AlertModel):
        steps = alert_steps(model, columns)
    else:
        assert isinstance(model, TreeModel)
        steps = tree_steps(model, columns)

    source = f"{dialect.table(table)} AS data" if table else "data"
    layers = list(filter(None, [*columns.steps(), *steps.layers]))
    names = list(dict.fromkeys([*model.left_out, *(column.name for column in model.schema)]))
    clashes = {name.lower() for name in names} & set(ANSWERS)
    # These two engines rename the later of two equal names in a subquery; the others refuse them.
    renames = clashes == {ANSWERS[0]} and dialect.name in (None, "sqlite", "duckdb")
    kept = ["data.*"]
    if clashes and not renames:
        working = [item.rpartition(" AS ")[2] for layer in layers for item in layer]
        kept = [*(_kept(name, names, dialect) for name in names), *working]
    for layer in layers:
        source = (
            f"(\n{_select(['data.*', *layer], source)}{dialect.fence and ' ' + dialect.fence}\n) "
            "AS data"
        )
    probability, *others = (
        f"{value} AS {dialect.identifier(name) if dialect.name == 'tsql' else name}"
        for value, name in zip(steps[1:], ANSWERS, strict=True)
    )
    query = _select([probability, *kept, *others], source)
    return f"SELECT * FROM (\n{query}\n) AS data\n" if renames else f"{query}\n"


def _select(items: list[str], source: str) -> str:
    return "SELECT\n  " + ",\n  ".join(items) + f"\nFROM {source}"


def _kept(name: str, names: list[str], dialect: Dialect) -> str:
    """An input column, renamed as `predict` renames it if an answer has its name."""
    own = f"data.{dialect.identifier(name)}"
    if name.lower() not in ANSWERS:
        return own
    return f"{own} AS {dialect.identifier(unused_name(f'input_{name}', set(names)))}"
