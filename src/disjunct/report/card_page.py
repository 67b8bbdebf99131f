"""A scorecard or an alert list, for a notebook."""

from disjunct.models.cards import heading
from disjunct.models.model import Model
from disjunct.models.rule_list import RuleListModel
from disjunct.report.pages import render
from disjunct.study.audited import audited_model


def card_html(model: Model) -> str:
    assert isinstance(model, RuleListModel)
    return render(
        "notebook.html",
        model=audited_model(model),
        positive=model.target.positive,
        heading=heading(model),
    )
