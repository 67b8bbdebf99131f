"""A policy as TOML that is easy to edit: each list stays on one line."""

from msgspec import to_builtins

from disjunct.policy.places import column_place, toml_key, toml_value
from disjunct.policy.records import Policy, Record


def policy_text(policy: Policy) -> str:
    tables = []
    if scale := policy.scale:  # in full, since its defaults are what a reader wants to see
        keys = {"points": scale.points, "odds": scale.odds, "double": scale.double}
        tables.append(["[scale]", *(_line(key, value) for key, value in keys.items())])
    if card_lines := _lines(policy.card):
        tables.append(["[card]", *card_lines])
    if policy.derived:
        tables.append(["[derived]", *(derived_line(*each) for each in policy.derived.items())])
    tables += [[column_place(name), *_lines(own)] for name, own in policy.columns.items()]
    tables += [["[[rules]]", *_lines(rule)] for rule in policy.rules]
    tables += [["[[learned_from]]", *_lines(table)] for table in policy.learned_from]
    return "\n\n".join("\n".join(table) for table in tables) + "\n"


def derived_line(name: str, sql: str) -> str:
    """In TOML's single quotes where they spare escapes, as they do around a "quoted name"."""
    if '"' in sql and "'" not in sql and sql.isprintable():
        return f"{toml_key(name)} = '{sql}'"
    return _line(toml_key(name), sql)


def _lines(record: Record) -> list[str]:
    return [_line(key, value) for key, value in to_builtins(record).items()]


def _line(key: str, value: object) -> str:
    if isinstance(value, dict):
        return "\n".join(_line(f"{key}.{inner}", each) for inner, each in value.items())
    return f"{key} = {toml_value(_without_point_zero(value))}"


def _without_point_zero(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_without_point_zero(each) for each in value]
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if isinstance(value, float) and is_whole else value
