"""Make a `FitSpec` from settings as users write them, at either front door."""

import re
from collections.abc import Iterable
from os import PathLike, fspath
from pathlib import Path
from typing import cast

from disjunct.io.formats.source import open_source, text_lines
from disjunct.models.spec import DEFAULT_TREE, FitSpec, MaxRules, checked_flag_means
from disjunct.policy.reading import GivenPolicy, read_policy
from disjunct.table.shares import as_share

GivenRules = str | PathLike[str] | Iterable[str] | None  # a file, or its text or lines

_LIKE_A_PATH = re.compile(r"(?i)[^'\"<>=()\n]+\.(sql|txt)")


def make_spec(
    treatment: str = DEFAULT_TREE,
    *,
    seed: int = 0,
    budget: float | str | None = None,
    cost_ratio: float | None = None,
    max_rules: int | str | None = None,
    max_conditions: int | None = None,
    ramps: bool | None = None,
    min_precision: float | str | None = None,
    rules: GivenRules = None,
    extend: bool | None = None,
    policy: GivenPolicy = None,
    derive: bool | None = None,
    flag_means: str | None = None,
) -> FitSpec:
    """Shares such as "5%" become fractions, and files are read."""
    return FitSpec(
        treatment=str(treatment),
        seed=seed,
        budget=as_share("budget", budget),
        cost_ratio=cost_ratio,
        max_rules=_as_most_rules(max_rules),
        max_conditions=max_conditions,
        ramps=None if ramps is None else bool(ramps),
        min_precision=as_share("least precision", min_precision, closed=True),
        rules=None if rules is None else _lines_of(rules),
        extend=True if extend else None,
        policy=read_policy(policy),
        derive=True if derive else None,
        flag_means=checked_flag_means(flag_means),
    )


def _as_most_rules(given: int | str | None) -> MaxRules | None:
    """The command gives a number as text. Any other text but "all" is for the spec to refuse."""
    if isinstance(given, str) and given.isdecimal():
        return int(given)
    return cast(MaxRules | None, given)


def _lines_of(rules: str | PathLike[str] | Iterable[str]) -> tuple[str, ...]:
    if isinstance(rules, str) and not _names_file(rules):
        rules = [rules]
    if isinstance(rules, str | PathLike):
        with open_source(fspath(rules)) as source:
            return tuple(line.rstrip("\r\n") for line in text_lines(source, None, []))
    return tuple(line for text in rules for line in str(text).split("\n"))


def _names_file(text: str) -> bool:
    """One that is mistyped is still no rule."""
    if _LIKE_A_PATH.fullmatch(text):
        return True
    try:
        return Path(text).is_file()
    except OSError:  # a long rule is too long for a name
        return False
