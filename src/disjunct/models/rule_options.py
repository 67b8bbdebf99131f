"""The user's settings for a scorecard or an alert list, as either front door takes them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from disjunct.errors import DisjunctError
from disjunct.io.formats.source import open_source, text_lines
from disjunct.models.learner import Treatment
from disjunct.table.problem import Problem
from disjunct.table.shares import as_share

GivenRules = str | PathLike[str] | Iterable[str] | None


@dataclass(frozen=True)
class RuleOptions:
    """None leaves a setting at the learner's default."""

    max_rules: int | None = None
    max_conditions: int | None = None
    ramps: bool | None = None
    min_precision: object = None
    rules: GivenRules = None  # a file, or its text or lines
    extend: bool = False

    def checked(self, treatment: Treatment) -> Treatment:
        """The treatment with every setting but the rules, which need the table's columns."""
        if self.extend and self.rules is None:
            raise DisjunctError("There are no rules to extend.", "Give {rules} with {extend}.")
        settings: dict[str, Any] = {
            "max_rules": self.max_rules,
            "max_conditions": self.max_conditions,
            "ramps": self.ramps,
            "min_precision": as_share("least precision", self.min_precision, closed=True),
            "extend": None if self.rules is None else bool(self.extend),
        }
        settings = {name: value for name, value in settings.items() if value is not None}
        for name in settings.keys() - vars(treatment.learner).keys():
            option = {"extend": "rules", "ramps": "no_ramps"}.get(name, name)
            needed = "alerts" if name == "min_precision" else "scorecard"
            raise DisjunctError(
                f"The treatment {treatment.name} has no use for",
                f"{{{option}}}. Leave it out, or give {{treatment={needed}}}.",
            )
        return _with(treatment, **settings)

    def applied(self, treatment: Treatment, problem: Problem) -> Treatment:
        treatment = self.checked(treatment)
        if self.rules is None:
            return treatment
        from disjunct.rules.parse import parse_rules  # sqlglot is slow to import

        left_out = [problem.target.name, *(c.name for c in problem.columns if c.kind == "ignored")]
        ramps = getattr(treatment.learner, "ramps", False)
        return _with(
            treatment, given=parse_rules(self.lines(), problem.table.schema, left_out, ramps)
        )

    def lines(self) -> list[str]:
        rules = self.rules or ()
        if isinstance(rules, str) and not (len(rules) < 250 and Path(rules).is_file()):
            rules = [rules]
        if isinstance(rules, str | PathLike):
            with open_source(fspath(rules)) as source:
                return [line.rstrip("\r\n") for line in text_lines(source, None, [])]
        return [line for text in rules for line in str(text).split("\n")]


def _with(treatment: Treatment, **settings: Any) -> Treatment:
    learner: Any = treatment.learner
    return replace(treatment, learner=replace(learner, **settings))
