"""Parse SQL in the mixed dialects that teams write. Nothing here runs it."""

from itertools import pairwise

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.tokenizer_core import Token

from disjunct.errors import DisjunctError, shortened
from disjunct.expressions.functions import FUNCTIONS, OTHER_NAMES
from disjunct.expressions.nodes import TOO_COMPLEX

DIALECT = "sqlite"  # the one that takes "name", [name] and `name`
# sqlglot would reorder a function's arguments as one dialect has them. It leaves them alone if it
# does not know the name, so ours are given this mark.
MARK = "ours:"
MOST_BRACKETS = 64  # inside each other; the parser would run out of stack on many more
_QUOTED = (TokenType.STRING, TokenType.IDENTIFIER)


def statements(sql: str) -> list[exp.Expr]:
    """The parts between semicolons."""
    dialect = sqlglot.Dialect.get_or_raise(DIALECT)
    try:
        # At the very start, a word such as REPLACE would be taken for a command.
        sql = f"+ {sql}"
        tokens = dialect.tokenize(sql)[1:]
        _refuse_deep_brackets(tokens)
        _mark_functions(tokens)
        parsed = dialect.parser().parse(tokens, sql)
    except sqlglot.TokenError as error:
        raise DisjunctError("a quote or a comment is not closed.") from error
    except sqlglot.ParseError as error:
        near = "".join(each.get("highlight") or "" for each in error.errors[:1])
        raise DisjunctError(
            f"it is not a SQL condition or value, near {near[:40]!r}. Put a name that has spaces "
            "in \"double quotes\", and text in 'single' ones."
        ) from error
    except RecursionError as error:
        raise DisjunctError(TOO_COMPLEX) from error
    return [node for node in parsed if node and not isinstance(node, exp.Semicolon)]


def one_statement(sql: str) -> exp.Expr:
    found = statements(sql)
    if len(found) != 1:
        raise DisjunctError("it should be one SQL expression, such as loan / value.")
    return found[0]


def function_name(node: exp.Expr) -> str | None:
    """If the node calls one of ours."""
    if isinstance(node, exp.Anonymous) and node.name.removeprefix(MARK) in FUNCTIONS:
        return node.name.removeprefix(MARK)
    return None


def shown(node: exp.Expr) -> str:
    """The start of a node, for an error."""
    text = node.sql(comments=False, normalize_functions=False)
    return shortened(text.replace(MARK, ""))


def _refuse_deep_brackets(tokens: list[Token]) -> None:
    depth = 0
    for token in tokens:
        depth += {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}.get(token.token_type, 0)
        if depth > MOST_BRACKETS:
            raise DisjunctError(TOO_COMPLEX)


def _mark_functions(tokens: list[Token]) -> None:
    has_from = any(token.token_type == TokenType.FROM for token in tokens)
    for token, following in pairwise(tokens):
        if following.token_type != TokenType.L_PAREN or token.token_type in _QUOTED:
            continue
        name = OTHER_NAMES.get(token.text.upper(), token.text.upper())
        has_own_syntax = has_from and token.text.upper() == "SUBSTRING"  # (x FROM 1 FOR 2)
        if name in FUNCTIONS and not has_own_syntax:
            token.token_type = TokenType.VAR
            token.text = MARK + name
