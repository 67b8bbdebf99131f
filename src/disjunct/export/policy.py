"""A whole card as a policy, which gives the same scores when it is fitted again unedited."""

from msgspec.structs import replace

from disjunct.errors import DisjunctError
from disjunct.models.grades import band_starts
from disjunct.models.known_tables import known_tables
from disjunct.models.model import Model
from disjunct.policy.records import ColumnPolicy, Level, Policy, RulePolicy
from disjunct.policy.writing import policy_text
from disjunct.rules.conditions import Levels, Missing, Range
from disjunct.rules.factors import Flat, Ramp
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.tables import Line, PointsTable
from disjunct.rules.values import cell_value
from disjunct.rules.where import Where
from disjunct.table.schema import Column, level_text

HEADING = """\
# A whole card. Fitted again as it is, it gives the same scores.
# Remove a rule's points to have them learned. Remove base after any change to the points.
# With search = true, the search may add rules, and cut any column that has no cuts here.
# Keep learned_from: it tells which rows these rules have seen, and so cannot be judged on.

"""


def card_as_policy(model: Model) -> str:
    card = model.formula()
    if not isinstance(card, SumOfPoints):
        raise DisjunctError(
            "Only a scorecard can be written as a policy.",
            "For rules to edit and fit again, give {format=where}.",
        )
    given = model.policy
    columns = {}
    rules = []
    for factor in card.factors:
        if isinstance(factor, PointsTable):
            column = model.schema[factor.column]
            columns[column.name] = _with_table(given.on(column.name), factor, column)
        else:
            rules.append(_rule(factor, Where(model.schema)))
    for name, own in given.columns.items():
        columns.setdefault(name, _without_table(own))
    for name in model.roles.protected:
        columns[name] = replace(given.on(name), protected=True)

    options = replace(
        given.card,
        bands=tuple(band_starts(model)),
        search=False,
        base=card.start if given.scale else card.base,
        double=card.double if given.card.max_points else None,
    )
    derived = given.derived | model.found_columns()
    policy = Policy(given.scale, options, columns, tuple(rules), derived, given.learned_from)
    has_learned = set(policy_text(policy).splitlines()) != set(policy_text(given).splitlines())
    if has_learned:
        policy = replace(policy, learned_from=known_tables(model))
    return HEADING + policy_text(policy)


def _rule(factor: Flat | Ramp, where: Where) -> RulePolicy:
    rule = RulePolicy(where.rule(factor.rule), int(factor.points))
    if isinstance(factor, Flat):
        return rule
    missing = round(factor.missing_activation * factor.points)
    return replace(rule, ramp_to=factor.end, missing=missing or None)


def _without_table(own: ColumnPolicy) -> ColumnPolicy:
    """Cuts or groups would put a table on the card, which has none for this column."""
    order = own.order
    if own.groups and own.direction != "any":
        order = tuple(level for group in own.groups for level in group)
    return replace(own, cuts=None, groups=None, order=order)


def _with_table(own: ColumnPolicy, table: PointsTable, column: Column) -> ColumnPolicy:
    def points_of(line: Line) -> int | tuple[int, int]:
        start, end = table.points_of(line)
        return round(start) if start == end else (round(start), round(end))

    def flat_points(line: Line) -> int:
        return round(table.points_of(line)[0])

    ranges = []
    points_by_code: dict[float, int] = {}
    groups = []
    for line in table.lines:
        match line.condition:
            case Range() as span:
                ranges.append((span, points_of(line)))
            case Levels(codes=codes, excluded=False):
                groups.append(sorted(codes))
                points_by_code |= dict.fromkeys(sorted(codes), flat_points(line))
            case Levels():
                own = replace(own, other=flat_points(line))
            case Missing() if own.missing != "worst":
                own = replace(own, missing=flat_points(line))

    if ranges:
        cuts = tuple(_cut(span, column) for span, _ in ranges[1:])
        own = replace(own, cuts=cuts, groups=None, points=tuple(points for _, points in ranges))
        special = list(points_by_code)
    else:
        listed = _listed_groups(own, column) or groups
        points = tuple(points_by_code[group[0]] for group in listed)
        named = tuple(tuple(_value(code, column) for code in group) for group in listed)
        if own.order:
            own = replace(own, points=points)
        else:
            own = replace(own, groups=named, points=points)
        special = [code for code in points_by_code if not any(code in group for group in listed)]
    if not special:
        return replace(own, special_points=None)
    return replace(
        own,
        special=tuple(_value(code, column) for code in special),
        special_points=tuple(points_by_code[code] for code in special),
    )


def _listed_groups(own: ColumnPolicy, column: Column) -> list[list[float]]:
    """The policy's own, if it has any. Levels beside them stand outside their order."""
    groups = own.groups or [[level] for level in own.order or ()]
    return [[cell_value(column, level_text(level)) for level in group] for group in groups]


def _cut(span: Range, column: Column) -> float | str:
    if not span.includes_low:
        return f"> {column.show(span.low)}"
    return column.show(span.low) if column.is_date else span.low


def _value(code: float, column: Column) -> Level:
    return column.show(code) if column.kind == "nominal" or column.is_date else code
