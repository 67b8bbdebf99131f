"""Join rules by AND and by OR."""

from msgspec.structs import replace

from disjunct.rules.conditions import Either, Levels, Missing, Range, Rule, merged


def all_of(parts: list[Rule]) -> Rule:
    return merged(condition for part in parts for condition in part)


def any_of(parts: list[Rule]) -> Rule:
    """An IS NULL joins another option on its column, as that option's "or missing"."""
    options: list[Rule] = []
    for part in parts:
        if len(part) == 1 and isinstance(part[0], Either):
            options += part[0].options
        else:
            options.append(part)
    for index, option in enumerate(options):
        condition = option[0]
        if len(option) > 1 or not isinstance(condition, Range | Levels):
            continue
        is_null: Rule = (Missing(condition.column),)
        if is_null in options:
            options[index] = (replace(condition, or_missing=True),)
            options.remove(is_null)
            return any_of(options)
    if len(options) == 1:
        return options[0]
    return (Either(tuple(options)),)
