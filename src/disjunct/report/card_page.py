"""A scorecard or an alert list, for a notebook."""

from disjunct.export.text import layout_of
from disjunct.models.model import Model
from disjunct.report.pages import render
from disjunct.study.audited import audited_model


def card_html(model: Model) -> str:
    return render(
        "notebook.html",
        model=audited_model(model),
        positive=model.target.positive,
        heading=layout_of(model).heading(),
    )
