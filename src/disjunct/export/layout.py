"""How a model reads as text. There is one layout for each formula."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from disjunct._text import amount_text, points, visible
from disjunct.models.model import Model
from disjunct.rules.records import RuleRecord
from disjunct.rules.words import quoted


@dataclass(frozen=True, eq=False)
class Layout(ABC):
    model: Model

    @abstractmethod
    def text(self, records: list[RuleRecord]) -> str:
        """These of the model's rules, for reading."""

    def heading(self) -> str:
        return ""

    def instruction(self) -> str:
        """How to apply the rules by hand."""
        return ""

    def footnotes(self) -> list[str]:
        """Here, derived columns and what changed over time. Test rows have their own figures."""
        notes = [*self.definitions(), *self.amount_notes()]
        recency = self.model.recency
        if recency is None or self.model.observed:
            return notes
        return [*notes, recency.source, *recency.faded]

    def definitions(self) -> list[str]:
        """Of the derived columns that the rules call by a name."""
        sentences = []
        for position, expression in self.model.sources.derived.items():
            if not expression.in_rule:
                title = quoted(self.model.schema[position].title)
                sentences.append(f"{title} is {visible(expression.words)}.")
        return sentences

    def amount_notes(self) -> list[str]:
        if self.model.amount_threshold is None:
            return []
        return [f"{self.decision()} A negative or missing amount counts as 0."]

    def ladder(self) -> list[tuple[int, float]]:
        """Some totals of points, each with its probability."""
        return []

    def comments(self) -> list[str]:
        """For each rule, what a rules file needs beside its condition to give it again."""
        return [""] * len(self.model.rules)

    def most_important_first(self, records: list[RuleRecord]) -> list[RuleRecord]:
        return records

    def most_on_screen(self) -> int | None:
        """The rules to list unasked, or None for all of them."""
        return None

    def after_fit(self) -> str:
        """What `fit` shows of the rules."""
        return self.text(self.model.records())

    def decision(self) -> str:
        """When a row is predicted positive, if the rules do not say so themselves."""
        if self.model.amount_threshold is not None:
            return (
                f"It predicts {self.model.target.positive!r} where the probability times "
                f"{quoted(self.model.roles.amount)} is above "
                f"{amount_text(self.model.amount_threshold)}."
            )
        threshold = points(self.model.threshold)
        return f"It predicts {self.model.target.positive!r} above a probability of {threshold}%."

    def event(self) -> str:
        """What is predicted."""
        text = f"{quoted(self.model.target.name)} = {quoted(self.model.target.positive)}"
        roles = self.model.roles
        if roles.follow_up is None:
            return text
        return f"{text} by {quoted(roles.follow_up)} = {roles.horizon:.15g}"
