"""Fill the HTML templates. Everything is escaped unless it is marked as markup."""

from jinja2 import Environment, PackageLoader, StrictUndefined, UndefinedError

from disjunct._text import chance, percent, visible
from disjunct.errors import counted
from disjunct.report.tables import mean_sd, number, p_value


def render(template: str, **context: object) -> str:
    environment = Environment(
        loader=PackageLoader("disjunct.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters |= {
        "percent": percent,
        "chance": chance,
        "counted": counted,
        "mean_sd": mean_sd,
        "number": number,
        "p_value": p_value,
    }
    try:
        return environment.get_template(template).render(context)
    except UndefinedError as error:  # only a damaged file lacks a field
        raise ValueError(error.message) from error
