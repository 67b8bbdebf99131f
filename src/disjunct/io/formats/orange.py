"""Orange's three header lines: the names, the types and the roles."""

from disjunct.table.schema import Column

_TYPES: dict[str, Column | None] = {
    **dict.fromkeys(("c", "continuous"), Column("")),
    **dict.fromkeys(("d", "discrete"), Column("", "nominal")),
    **dict.fromkeys(("s", "string", "text"), Column("", "ignored")),
    **dict.fromkeys(("t", "time", ""), None),
}
_TARGETS, _ASIDE = {"c", "class"}, {"m", "meta", "i", "ignore", "w", "weight"}


def orange_header(rows: list[list[str]]) -> tuple[dict[int, Column], int | None] | None:
    """The kinds and the target that these three rows state, if they are such a header."""
    if len(rows) < 3 or len(rows[1]) != len(rows[0]) or len(rows[2]) > len(rows[0]):
        return None
    types = [cell.strip() for cell in rows[1]]
    roles = [{word for word in cell.split() if "=" not in word} for cell in rows[2]]
    is_typed = all(each in _TYPES or " " in each for each in types)  # or a list of levels
    if not is_typed or not any(roles) or not all(each <= _TARGETS | _ASIDE for each in roles):
        return None
    if all(len(cell) == 1 for cell in rows[2]):  # more likely a row of one-letter codes
        return None
    kinds = {place: _TYPES.get(each, _TYPES["d"]) for place, each in enumerate(types)}
    kinds |= {place: _TYPES["s"] for place, each in enumerate(roles) if each & _ASIDE}
    target = next((place for place, each in enumerate(roles) if each & _TARGETS), None)
    return {place: kind for place, kind in kinds.items() if kind}, target
