"""What a review says of the model's columns and of its policy."""

import re

from disjunct._text import fine_percent, percent, words_in_name
from disjunct.assess.sentences import LEAST_SHOWN, points_of_auc
from disjunct.errors import Note, listing
from disjunct.models.model import Model
from disjunct.models.saved_review import PolicyCost

# Age is left out: it is an honest cause in most medical tables, and the law treats it apart.
_SENSITIVE = re.compile(
    r"\b(sex|sexual\w*|gender|male|female|race|racial|ethnic\w*|hispanic|caste|religio\w+|"
    r"nationality|national origin|native country|citizenship|marital\w*|marriage|married|"
    r"disability|pregnant|pregnancy)\b"
)


def sensitive_notes(model: Model) -> list[Note]:
    """One, if it uses any column that is plainly named for sex, race, religion or the like."""
    used = [model.schema[column] for column in sorted(model.used_columns())]
    names = dict.fromkeys(name for column in used for name in column.source_names)
    named = [name for name in names if _SENSITIVE.search(" ".join(words_in_name(name)).lower())]
    if not named:
        return []
    text = f"The model uses {listing(named)}, which may be protected where it decides about people."
    return [Note(text, "To keep a column out and see the results by it, name it in {protected}.")]


def cost_sentence(cost: PolicyCost, measures: tuple[str, ...]) -> str:
    """`measures` are those that the model is judged by."""
    lost = cost.auc_lost
    free = f"AUC {percent(cost.auc)}"
    if "auc" not in measures:
        free += f" and recall {fine_percent(cost.recall)}"
    if lost.high < -LEAST_SHOWN:
        finding = f"gained {points_of_auc(-lost.value, -lost.high, -lost.low)}"
    elif lost.low > LEAST_SHOWN:
        finding = f"cost {points_of_auc(lost.value, lost.low, lost.high)}"
    else:
        finding = f"cost nothing that is clear, at {points_of_auc(lost.value, lost.low, lost.high)}"
    return f"The policy {finding}. Without it, the same folds give {free}."
