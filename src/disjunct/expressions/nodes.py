"""A tree of operations, each of a known kind. Expressions, conditions and exports are all such."""

import math
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, TypeVar

from disjunct.errors import DisjunctError
from disjunct.table.schema import Column

Kind = Literal["number", "text", "date", "condition", "null"]
Item = TypeVar("Item")

MICROSECONDS = 1e6  # in a second. Expressions count in these, so that sums of times are exact
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">=", "=": "=", "<>": "<>"}
OPPOSITES = {"=": "<>", "<": ">=", ">": "<=", "AND": "OR"}
OPPOSITES |= {"IS NULL": "IS NOT NULL", "IN": "NOT IN", "LIKE": "NOT LIKE"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}

# No rule that a person writes comes near these, and every engine can run one that is within them.
MOST_NODES = 2_000
MOST_DEPTH = 120  # a sum of this many columns is as deep
TOO_COMPLEX = "it is too long, or nested too deeply. Split it into several lines."


@dataclass(frozen=True)
class Node:
    """`value` is what an operation fixes: a column, a constant, a pattern or a list to be in.

    Python's arithmetic on nodes makes nodes.
    """

    operation: str
    kind: Kind
    operands: tuple["Node", ...] = ()
    value: Column | float | str | tuple[float | str, ...] | None = None
    # Branches share nodes, so these would take far too long to work out on demand.
    size: int = field(init=False, compare=False)
    depth: int = field(init=False, compare=False)  # down to the nearest named parts
    _hash: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        below = () if self.operation == "named" else self.operands
        facts = {
            "size": 1 + sum(operand.size for operand in self.operands),
            "depth": 1 + max((operand.depth for operand in below), default=0),
            "_hash": hash((self.operation, self.operands, self.value)),
        }
        self.__dict__.update(facts)

    def __hash__(self) -> int:
        return self._hash

    def __add__(self, other: "Operand") -> "Node":
        return operation("+", self, other)

    def __sub__(self, other: "Operand") -> "Node":
        return operation("-", self, other)

    def __mul__(self, other: "Operand") -> "Node":
        return operation("*", self, other)

    def __truediv__(self, other: "Operand") -> "Node":
        return operation("/", self, other)

    def __floordiv__(self, other: "Operand") -> "Node":
        return operation("FLOOR", self / other)

    def __neg__(self) -> "Node":
        return number(0) - self

    def __abs__(self) -> "Node":
        return operation("ABS", self)

    @property
    def is_constant(self) -> bool:
        return self.operation == "constant"

    @property
    def number(self) -> float:
        assert isinstance(self.value, float)
        return self.value

    @property
    def text(self) -> str:
        assert isinstance(self.value, str)
        return self.value

    @property
    def column(self) -> Column:
        assert isinstance(self.value, Column)
        return self.value

    @property
    def listed(self) -> tuple[float | str, ...]:
        assert isinstance(self.value, tuple)
        return self.value

    def inputs(self) -> tuple[Column, ...]:
        """The columns that it reads, in the order in which it names them."""
        return tuple(node.column for node in in_order([self]) if node.operation == "column")


Operand = Node | float | str  # a bare number or text is a constant
NULL = Node("null", "null")
ALWAYS = Node("AND", "condition")
NEVER = Node("OR", "condition")
PART = "part"  # the name of a named value that means nothing to a reader


def number(value: float) -> Node:
    if not math.isfinite(value):
        raise DisjunctError("one of its numbers is infinite. Write a smaller one.")
    return Node("constant", "number", value=float(value) + 0.0)  # which turns -0.0 into 0.0


def text(value: str) -> Node:
    return Node("constant", "text", value=value)


def moment(seconds: float) -> Node:
    return Node("constant", "date", value=float(seconds))


def as_node(operand: Operand) -> Node:
    if isinstance(operand, Node):
        return operand
    return text(operand) if isinstance(operand, str) else number(operand)


def operation(name: str, *operands: Operand, kind: Kind = "number") -> Node:
    return Node(name, kind, tuple(map(as_node, operands)))


def condition(name: str, *operands: Operand) -> Node:
    return operation(name, *operands, kind="condition")


def negation(node: Node) -> Node:
    return node.operands[0] if node.operation == "not" else condition("not", node)


def joined(word: str, parts: Iterable[Node]) -> Node:
    """By AND or OR. Of no parts, the one is `ALWAYS` and the other `NEVER`."""
    flat: list[Node] = []
    for part in parts:
        flat += part.operands if part.operation == word else [part]
    distinct = list(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else condition(word, *distinct)


def among(operand: Node, values: Iterable[float | str], word: str = "IN") -> Node:
    return Node(word, "condition", (operand,), tuple(dict.fromkeys(values)))


def case(whens: Iterable[tuple[Node, Operand]], otherwise: Operand | None = None) -> Node:
    """Its operands are each test and its result, and last the result where no test holds."""
    operands = [as_node(each) for pair in whens for each in pair]
    last = Node("null", operands[1].kind) if otherwise is None else as_node(otherwise)
    return Node("case", last.kind, (*operands, last)) if operands else last


def floored(value: Node) -> Node:
    """0 in place of a negative value. Unlike GREATEST, it keeps a gap."""
    return case([(condition("<", value, 0), 0)], value)


def with_floors(root: Node, names: Container[str]) -> Node:
    """With the inputs of these names floored."""

    def change(node: Node) -> Node:
        is_named = node.operation == "column" and node.column.name in names
        return floored(node) if is_named else node

    return rewritten(root, change, {})


def pairs(items: Iterable[Item]) -> list[tuple[Item, Item]]:
    """Of a `case`, each test with its result."""
    listed = list(items)
    return list(zip(listed[::2], listed[1::2], strict=False))


@lru_cache(maxsize=4_096)  # equal parts are then one object, and quick to compare
def named(node: Node, name: str = PART) -> Node:
    """A value that is worked out once: as a working column, a variable or a field."""
    is_short_already = not node.operands or node.operation == "named"
    if name == PART and is_short_already:
        return node
    return Node("named", node.kind, (node,), name)


def in_order(roots: Iterable[Node], done: Container[Node] = ()) -> Iterator[Node]:
    """Each distinct node after its operands, without those that are `done`."""
    seen: set[Node] = set()
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        node, is_ready = pending.pop()
        if is_ready:
            yield node
        elif node not in seen and node not in done:
            seen.add(node)
            pending.append((node, True))
            pending += [(operand, False) for operand in reversed(node.operands)]


def rewritten(root: Node, change: Callable[[Node], Node], done: dict[Node, Node]) -> Node:
    """From the leaves up, so `change` gets nodes whose operands it has changed already."""
    for node in in_order([root], done):
        operands = tuple(done[operand] for operand in node.operands)
        if node.operation == "named":
            done[node] = change(named(operands[0], node.text))
        else:
            done[node] = change(replace(node, operands=operands))
    return done[root]
