"""What a policy implies where columns are derived from others.

A promise about a column could be undone by a ratio that reads it, and one about a ratio by a rule
on its parts. So demands pass both ways, as far as `expressions/proofs.py` shows them to hold:

    utilisation = used / limit, up      used is bound up, and limit down
    dti = debt / income, income down    dti is bound up, and its gap at an income of 0 is the worst

An input that cannot be bound is left off the model. What cannot be mended so is refused.
"""

from typing import Literal

import polars as pl
from msgspec import structs

from disjunct._text import in_words
from disjunct.errors import DisjunctError, Note
from disjunct.expressions.checking import node_of
from disjunct.expressions.courses import BOTH, Course
from disjunct.expressions.inputs import kind_of, level_meaning
from disjunct.expressions.nodes import Node
from disjunct.expressions.proofs import course_of, keeps_gaps
from disjunct.policy.places import column_place
from disjunct.policy.records import DIRECTIONS, ColumnPolicy, Policy
from disjunct.rules.values import cell_value
from disjunct.table.schema import Column, Schema, level_text, underived

Key = Literal["direction", "missing"]

_DIRECTION_OF = {sign: word for word, sign in DIRECTIONS.items()}
_ONE_SIGN = "Any value counts, so hold a divisor or a factor to one sign, as in GREATEST(x, 1)"
_NO_GAP = "Give it a value there, as in LN(1 + x), y / (1 + x) or a CASE with an ELSE"


class Inheritance:
    """For a policy whose columns are spelled as in the schema."""

    def __init__(self, policy: Policy, schema: Schema) -> None:
        self.policy = structs.replace(policy, columns=dict(policy.columns))  # with what is implied
        self.left_off: set[str] = set()
        self._written = policy
        self._features = {column.name: column for column in underived(schema)}
        self._trees = {each: node_of(each.expression) for each in schema if each.expression}
        self._causes: dict[tuple[str, Key], str] = {}  # the column whose demand each one is from

        for derived, tree in self._trees.items():
            for source in tree.inputs():
                self._bind_input(source, derived)
        for derived, tree in self._trees.items():
            for source in tree.inputs():
                self._take_direction(derived, source)
                self._take_gaps(derived, source)

    def notes(self) -> list[Note]:
        findings = []
        for name, own in self.policy.columns.items():
            written = self._written.on(name)
            if own.direction != written.direction:
                findings.append(f'{name!r} has the direction "{own.direction}"')
            if own.missing != written.missing and isinstance(written.missing, str):
                findings.append(f"a gap in {name!r} gets the {own.missing} points")
        findings += [f"{name!r} is not used by itself" for name in sorted(self.left_off)]
        for derived in self._trees:
            if derived.expression and derived.expression.floored:
                names = " or ".join(map(repr, derived.expression.floored))
                findings.append(f"{derived.name!r} reads a negative {names} as 0")
        if not findings:
            return []
        return [Note(f"So that the policy holds for every row, {in_words(findings)}.")]

    def _bind_input(self, source: Column, derived: Column) -> None:
        written = self._written.on(derived.name)
        if direction := DIRECTIONS[written.direction]:
            moves = self._course(derived, source).moves
            if moves == BOTH:
                self._leave_off(source, derived, "direction")
            elif moves:
                word = _DIRECTION_OF[min(moves) * direction]
                self._demand(source.name, "direction", word, derived, derived.name)
        if written.missing == "worst":
            if _passes_on_worst(self._trees[derived], source):
                self._demand(source.name, "missing", "worst", derived, derived.name)
            else:
                self._leave_off(source, derived, "missing")

    def _leave_off(self, source: Column, derived: Column, key: Key) -> None:
        name = source.name
        own = self._written.on(name)
        readers = [each.name for each in self._trees if name in each.source_names]
        readers.remove(derived.name)
        why = f"it does not follow {name!r} in one way, so nothing else may read that column"
        if readers:
            raise _clash(derived, key, derived.name, f"{why}, as {readers[0]!r} does")
        if own.required or own.cuts or own.groups or own.points:
            raise _clash(derived, key, derived.name, f"{why}, which must be on the card")
        if name in self._features:
            self.left_off.add(name)

    def _take_direction(self, derived: Column, source: Column) -> None:
        name = source.name
        direction = DIRECTIONS[self.policy.on(name).direction]
        cause = self._causes.get((name, "direction"), name)
        has_order = source.kind == "numeric" or self._levels_in_order(source) is not None
        if not direction or not has_order or cause == derived.name:
            return
        course = self._course(derived, source)
        why = ""
        if course.moves == BOTH:
            why = f"it cannot be shown to move one way as {name!r} rises{_hint(source, _ONE_SIGN)}"
        elif -direction in course.gap_moves:
            why = f"it can become a gap as {name!r} gets safer{_hint(source, _NO_GAP)}"
        elif course.moves and self._written.on(derived.name).special:
            why = "its special codes would stand outside the direction"
        if why:
            raise _clash(derived, "direction", cause, why)
        for move in course.moves:
            self._demand(derived.name, "direction", _DIRECTION_OF[move * direction], derived, cause)
        if course.gap_moves:
            self._demand(derived.name, "missing", "worst", derived, cause, "direction")

    def _take_gaps(self, derived: Column, source: Column) -> None:
        name = source.name
        missing = self.policy.on(name).missing
        if missing not in ("worst", "average"):
            return
        cause = self._causes.get((name, "missing"), name)
        tree = self._trees[derived]
        if not keeps_gaps(tree, name):
            raise _clash(derived, "missing", cause, f"it can have a value where {name!r} has none")
        if missing == "worst" and not _passes_on_worst(tree, source):
            raise _clash(derived, "missing", cause, f"a new level of {name!r} can give any value")
        self._demand(derived.name, "missing", str(missing), derived, cause)

    def _demand(
        self, name: str, key: Key, value: str, derived: Column, cause: str, of: Key | None = None
    ) -> None:
        """For the sake of the `cause`'s own demand, which is under the key `of` if not the same."""
        own = self.policy.on(name)
        earlier = getattr(own, key)
        if isinstance(earlier, int):
            earlier = _as_gap_rule(own, value, self.policy)
        if earlier == getattr(ColumnPolicy(), key):
            self.policy.columns[name] = structs.replace(own, **{key: value})
            self._causes[name, key] = cause
        elif earlier != value:
            other = column_place(self._causes.get((name, key), name))
            why = f'{name!r} would need {key} = "{value}", which clashes with {other}'
            raise _clash(derived, of or key, cause, why)

    def _course(self, derived: Column, source: Column) -> Course:
        return course_of(self._trees[derived], source.name, self._levels_in_order(source))

    def _levels_in_order(self, source: Column) -> pl.Series | None:
        """As an expression reads them."""
        column = self._features.get(source.name)
        if column is None or column.kind == "numeric":
            return None
        own = self._written.on(source.name)
        listed = own.order or [level for group in own.groups or () for level in group]
        levels = [column.show(cell_value(column, level_text(each))) for each in listed]
        levels = levels or list(column.scale)
        if not levels:
            return None
        if kind_of(source) == "condition":
            return pl.Series([1.0 * (each == level_meaning(column, True)) for each in levels])
        return pl.Series(levels)


def _passes_on_worst(tree: Node, source: Column) -> bool:
    """A new level is the worst too. Among yes and no, an expression takes it for a gap."""
    return kind_of(source) != "text" and keeps_gaps(tree, source.name)


def _as_gap_rule(own: ColumnPolicy, wanted: str, policy: Policy) -> str:
    """What some fixed points for a gap amount to. A card that was exported has such."""
    if own.points is None:
        return "learned"
    all_points = [own.missing, own.other, *(own.special_points or ())]
    for points in own.points:
        all_points += points if isinstance(points, tuple) else [points]
    numbers = [each for each in all_points if isinstance(each, int)]
    worst = min(numbers) if policy.scale else max(numbers)  # on a scale, more points are safer
    return wanted if wanted == "average" or own.missing == worst else "fixed"


def _hint(source: Column, hint: str) -> str:
    return f". {hint}" if kind_of(source) == "number" else ""


def _clash(derived: Column, key: Key, cause: str, why: str) -> DisjunctError:
    return DisjunctError(
        f"With {derived.name!r}, a model could not keep to the policy's {key} at "
        f"{column_place(cause)}: {why}. Change the expression, or the policy."
    )
