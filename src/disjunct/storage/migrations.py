"""Bring the JSON of a model that an earlier release saved up to the current version."""

import numpy as np

from disjunct._files import Json, jsonable
from disjunct.models.spec import FitSpec
from disjunct.models.treatments import for_treatment
from disjunct.table.shares import as_share

LARGEST_FLOAT32 = 1e38  # roughly


def migrated(document: Json) -> Json:
    if document["version"] < 2:
        document = _from_version_1(document)
    if document["version"] < 3:
        document = _from_version_2(document)
    if document["version"] < 4:
        document = _from_version_3(document)
    optional: Json = {"review": None, "amount": None, "refresh": None, "from_pandas": False}
    return optional | document


def _from_version_1(document: Json) -> Json:
    """Version 1 had only trees, and no summaries of the training rows."""
    thresholds = [_as_now_read(threshold) for threshold in document["tree"]["threshold"]]
    return document | {
        "kind": "tree",
        "inputs": [],
        "left_out": [],
        "observed": False,
        "baseline": None,
        "tree": document["tree"] | {"threshold": thresholds},
    }


def _as_now_read(threshold: object) -> object:
    """Version 1 took a float32's 0.7 as 0.699999988, which must still pass `<=` now it is 0.7."""
    if not isinstance(threshold, float) or abs(threshold) >= LARGEST_FLOAT32:
        return threshold
    was_typed = float(f"{threshold:.11g}") == threshold
    single = np.float32(threshold)
    if was_typed or float(single) != threshold:
        return threshold
    return max(threshold, float(str(single)))


def _from_version_2(document: Json) -> Json:
    """Version 2 had only `settings`, as the user wrote them. A ramp stood among the conditions."""
    treatment = document["treatment"]
    spec = None if treatment is None else _spec_from_settings(treatment, document["settings"])
    document = document | {"spec": spec, "roles": {}, "reading": {}, "recency": None}
    if document["kind"] == "tree":
        document["population"] = None
    if document["kind"] == "scorecard":
        pairs = zip(document["rules"], document["points"], strict=True)
        document["factors"] = [_factor(rule, points) for rule, points in pairs]
    return document


def _from_version_3(document: Json) -> Json:
    """Its folds did not say where they were from, and two of their figures were wrong."""
    review = document.get("review")
    if not review or not review["folds"]:
        return document
    folds = review["folds"]
    source = {"kind": "folds", "is_sample": review.get("sample_rows") is not None}
    if document["recency"]:
        source["since"] = document["recency"]["source"].partition(": ")[2].removesuffix(".")

    # A row was counted in every grade that some repeat of the folds gave it.
    rows_so_far = np.cumsum([0, *(grade["rows"] for grade in folds["grades"])])
    counts = np.diff((rows_so_far * folds["rows"] / rows_so_far[-1]).round()).astype(int).tolist()
    grades = [grade | {"rows": n} for grade, n in zip(folds["grades"], counts, strict=True)]

    text = (
        "The release that saved this model judged its calibration on the rows that set it, so the "
        "folds' slope and intercept prove nothing. Go by a test file, or fit it again."
    )
    remarks = review.get("remarks", [])
    if document["kind"] != "tree" or document["knots"]:  # a plain tree has no calibration
        remarks = [*remarks, {"text": text, "kind": "warning"}]
    folds = folds | {"source": source, "grades": grades}
    return document | {"review": review | {"folds": folds, "remarks": remarks}}


def _factor(rule: list[Json], points: float) -> Json:
    if len(rule) == 1 and rule[0]["type"] == "ramp":
        return rule[0] | {"points": points}
    return {"type": "flat", "rule": rule, "points": points}


def _spec_from_settings(treatment: str, settings: Json) -> Json:
    budget = as_share("budget", settings.get("budget"))
    rules = settings.get("rules")
    spec = FitSpec(
        seed=settings.get("random_state") or 0,
        budget=budget,
        cost_ratio=None if budget else settings.get("cost_ratio"),
        max_rules=settings.get("max_rules"),
        max_conditions=settings.get("max_conditions"),
        ramps=bool(settings.get("ramps", True)),
        min_precision=as_share("least precision", settings.get("min_precision"), closed=True),
        rules=tuple(rules) if rules else None,
        extend=bool(rules and settings.get("extend")),
    )
    fields: Json = jsonable(vars(for_treatment(spec, treatment)))
    return fields
