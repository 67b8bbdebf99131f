"""Fill the HTML templates. Everything is escaped unless it is marked as markup."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, UndefinedError
from markupsafe import Markup, escape

from disjunct._text import chance, estimate_texts, fine_percent, percent, points, visible
from disjunct.errors import counted
from disjunct.report.isolation import as_name, as_rule, as_sentence
from disjunct.report.shapes import shape_of
from disjunct.report.tables import mean_sd, number, p_value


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
    for_figures = (percent, points, chance, fine_percent, estimate_texts, mean_sd, number, p_value)
    for_text = (counted, plain, verbatim, as_name, as_rule)
    environment.filters |= {each.__name__: each for each in (*for_figures, *for_text, shape_of)}
    return environment


def plain(text: object) -> Markup:
    """For an attribute or a title, which cannot hold elements."""
    return escape(visible(str(text)))


def verbatim(text: str) -> Markup:
    """For code that is to be copied, in which every tab and line end counts."""
    return Markup(str(escape(text)).replace("\r", "&#13;"))  # a browser reads a bare one as \n


def _as_text(value: object) -> object:
    return as_sentence(value) if type(value) is str else value
