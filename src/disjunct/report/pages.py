"""Fill the HTML templates. Everything is escaped unless it is marked as markup."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, UndefinedError
from markupsafe import Markup, escape

from disjunct._text import chance, fine_percent, percent, visible
from disjunct.errors import counted
from disjunct.report.tables import mean_sd, number, p_value

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT = re.compile(rf"({_LETTER}\w*(?:[ .\-\u200c]*{_LETTER}\w*)*)")


def render(template: str, **context: object) -> str:
    try:
        return _environment().get_template(template).render(context)
    except UndefinedError as error:  # only a damaged file lacks a field
        raise ValueError(error.message) from error


def framed(page: str) -> str:
    """For a notebook. The frame keeps the page's styles and script apart from the notebook's."""
    style = "width:100%;height:900px;border:0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(page)}"></iframe>'


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("disjunct.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_text,
    )
    filters = (percent, chance, counted, fine_percent, mean_sd, number, p_value, plain)
    environment.filters |= {each.__name__: each for each in filters}
    return environment


def plain(text: object) -> Markup:
    """For an attribute or a title, which cannot hold elements."""
    return escape(visible(str(text)))


def _as_text(value: object) -> object:
    """A right-to-left name is set apart, or it would turn the signs and numbers beside it round."""
    if type(value) is not str:
        return value
    text, *rest = _RIGHT_TO_LEFT.split(visible(value))
    return (
        Markup("").join(
            [
                text,
                *(
                    Markup("<bdi>{}</bdi>{}").format(*pair)
                    for pair in zip(rest[::2], rest[1::2], strict=True)
                ),
            ]
        )
        if rest
        else text
    )
