"""Make a `Problem` of X and y, as the command makes one of a file."""

from dataclasses import replace
from typing import Any

from disjunct.api.arguments import as_vector, require_same_length, row_weights, target_name
from disjunct.errors import DisjunctError, Note
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.kinds import FEW_NUMBERS, Inference
from disjunct.io.inference.level_codes import as_number
from disjunct.io.inference.meanings import with_meanings
from disjunct.io.read_options import ReadOptions
from disjunct.models.derived import InputTable, with_derived
from disjunct.models.spec import FitSpec
from disjunct.policy.binding import protected_positions
from disjunct.table.cells import Cells
from disjunct.table.frames import ColumnChoice, as_tabular, column_names, encode, positions_of
from disjunct.table.long_tables import Sampling, place_of
from disjunct.table.problem import ColumnCells, Problem, make_problem
from disjunct.table.roles import DUPLICATES, Roles
from disjunct.table.schema import level_text
from disjunct.table.series import column_of, read_cells, read_levels
from disjunct.table.target import Target


def python_problem(
    X: Any,
    y: Any,
    positive: object = None,
    nominal: ColumnChoice = None,
    keep: ColumnChoice = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    screened: bool = True,
    encoded_y: Cells | None = None,
    warns: bool = True,
    spec: FitSpec | None = None,
    amount: str | None = None,
    sampling: Sampling | None = None,
    negative: object = None,
    protected: ColumnChoice = None,
    trained: Target | None = None,
    follow_up: Any = None,
    horizon: float | None = None,
) -> Problem:
    """`groups`, `time` and `sample_weight` are each the name of a column of X, or an array.

    With a `sampling`, they are all a sample of a long table.
    """
    if amount is not None and not isinstance(amount, str):
        raise DisjunctError("amount is the name of a column of X, since new rows must have it too.")
    X = as_tabular(X)
    names = column_names(X)
    n_rows = X.shape[0]
    groups_duplicates = isinstance(groups, str) and groups == DUPLICATES and groups not in names
    if groups_duplicates:
        groups = None
    chosen_nominal = positions_of(nominal, names)
    named_group = positions_of([groups], names) if isinstance(groups, str) else set()
    columns, notes = _encoded_columns(X, chosen_nominal | named_group)

    def position_of(role: str, given: Any) -> int | None:
        """An array joins the columns, under its role's name."""
        if given is None:
            return None
        if isinstance(given, str):
            return positions_of([given], names).pop()
        columns.append(role_column(role, given, n_rows))
        return len(columns) - 1

    group = position_of("groups", groups)
    time = position_of("time", time)
    if sample_weight is not None and not isinstance(sample_weight, str):
        sample_weight = row_weights(sample_weight, n_rows)
    weight = position_of("sample_weight", sample_weight)
    follow_up = position_of("follow_up", follow_up)
    classes = encoded_y or read_levels(as_vector(y))
    require_same_length(n_rows, classes.values, target_name(y))
    columns.append(ColumnCells(classes.column(target_name(y)), classes.values))

    by_policy = protected_positions(spec.policy, names) if spec and spec.policy else []
    roles = Roles(
        target=len(columns) - 1,
        positive=_class_names(positive),
        negative=_class_names(negative),
        trained=trained,
        follow_up=follow_up,
        horizon=horizon,
        group=group,
        time=time,
        weight=weight,
        amount=position_of("amount", amount),
        protected=tuple(dict.fromkeys([*by_policy, *sorted(positions_of(protected, names))])),
        kept=frozenset(chosen_nominal | positions_of(keep, names)),
        screened=screened,
        groups_duplicates=groups_duplicates,
        warns=warns,
    )
    changed, meaning_notes = with_meanings(columns, roles)
    columns = [changed.get(position, each) for position, each in enumerate(columns)]
    notes += meaning_notes
    schema = tuple(each.column for each in columns)
    problem = make_problem(schema, [each.cells for each in columns], roles, sampling)
    notes = [note.among(place_of(sampling)) for note in (*notes, *problem.notes)]
    problem = replace(problem, notes=tuple(notes))
    if spec is None:
        return problem
    source = InputTable(
        schema[: len(names)],
        values_at=lambda position: columns[position].cells,
        text_at=lambda position: TextColumn.of(
            names[position], read_levels(column_of(X, position))
        ),
    )
    return with_derived(problem, spec, source)


def without_arrays(problem: Problem, X: Any) -> Problem:
    """Its columns are then only those of X, and not the arrays that were given a role."""
    names = column_names(as_tabular(X))
    return replace(problem, columns=tuple(each for each in problem.columns if each.name in names))


def _class_names(given: object) -> tuple[str, ...]:
    if given is None:
        return ()
    if isinstance(given, list | tuple | set):
        return tuple(map(level_text, given))
    return (level_text(given),)


def role_column(role: str, given: Any, n_rows: int) -> ColumnCells:
    """An array as a column. Groups are read as levels, so that long identifiers stay apart."""
    vector = as_vector(given)
    cells = read_levels(vector) if role == "groups" else read_cells(vector)
    require_same_length(n_rows, cells.values, role)
    return ColumnCells(cells.column(role), cells.values)


def _encoded_columns(X: Any, nominal: set[int]) -> tuple[list[ColumnCells], list[Note]]:
    schema, values = encode(X, nominal)
    columns = []
    notes: list[Note] = []
    for position, column in enumerate(schema):
        encoded = ColumnCells(column, values[position])
        if position not in nominal and (numbers := _numbers_hidden_by_text(encoded, notes)):
            encoded = numbers
        columns.append(encoded)
    return columns, notes


def _numbers_hidden_by_text(encoded: ColumnCells, notes: list[Note]) -> ColumnCells | None:
    """A blank, a <2 or a stray word makes pandas read numbers as text. The command would not."""
    column, codes = encoded
    texts = [level.strip() for level in column.levels]
    n_numbers = sum(as_number(text) is not None for text in texts)
    if column.is_ordered or n_numbers <= FEW_NUMBERS or n_numbers == len(texts):
        return None
    inference = Inference(ReadOptions(), ",")
    inferred, values = inference.read(TextColumn.of(column.name, Cells(codes, texts)), None)
    if inferred.kind != "numeric":
        return None
    text = f"Column {column.name!r} holds numbers as text, and is read as numbers."
    notes += [Note(text, "To keep it as levels, name it in {nominal}."), *inference.notes]
    return ColumnCells(inferred, values)
