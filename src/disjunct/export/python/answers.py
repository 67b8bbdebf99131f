"""From one row's cells to its answers, by the same steps as `predict`."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from disjunct.export.python.cells import UNREADABLE
from disjunct.export.python.functions import is_missing
from disjunct.models.grades import SLACK
from disjunct.rules.formulas import MOST_DOUBLINGS
from disjunct.rules.reasons import FINE, LONGEST_NUMBER, TOO_LONG
from disjunct.rules.words import quoted
from disjunct.table.schema import EPOCH, UNSEEN


def card_answers(x: dict[str, Any], model: Mapping[str, Any]) -> dict[str, Any]:
    points = [rule["points"](x) for rule in model["rules"]]
    total = model["start"] + sum(points)
    if abs(total - round(total)) < 1e-11:  # a whole total, but for a last bit
        total = round(total)
    doublings = (model["base"] + total) / model["double"]
    probability = 1 / (1 + 2 ** -max(-MOST_DOUBLINGS, min(MOST_DOUBLINGS, doublings)))
    answers = decision(x, probability, probability > model["threshold"], model)

    risk_sign = 1 if model["double"] > 0 else -1
    way = risk_sign if answers["prediction"] == model["positive"] else -risk_sign
    toward_class = {number: round(way * points[number - 1], 9) for number in model["strongest"]}
    rule = max(toward_class, key=toward_class.__getitem__, default=0)
    return answers | {
        "rule": rule if toward_class.get(rule, 0) > 0 else 0,
        "points": float(total),
        "band": 1 + bisect_right(model["bands"], total + SLACK),
        **card_reasons(x, points, risk_sign, model),
    }


def alert_answers(x: dict[str, Any], model: Mapping[str, Any]) -> dict[str, Any]:
    holding = [rule for rule in model["rules"] if rule["holds"](x)]
    probability = holding[0]["rate"] if holding else model["other rate"]
    is_flagged = bool(holding) if model["threshold"] is None else probability > model["threshold"]
    return decision(x, probability, is_flagged, model) | {
        "rule": holding[0]["number"] if holding else 0,
        "points": None,
        "reasons": [rule["reason"] for rule in holding[: model["reasons"]]],
        "reason_codes": [rule["code"] for rule in holding[: model["reasons"]]],
    }


def decision(
    x: dict[str, Any], probability: float, is_flagged: bool, model: Mapping[str, Any]
) -> dict[str, Any]:
    answers: dict[str, Any] = {"probability": probability}
    if "amount" in model:
        amount = x[model["amount"]]
        answers["expected_amount"] = probability * amount if amount > 0 else 0.0
        if model["amount threshold"] is not None:
            is_flagged = answers["expected_amount"] > model["amount threshold"]
    return answers | {"prediction": model["positive"] if is_flagged else model["negative"]}


def card_reasons(
    x: dict[str, Any], points: list[float], risk_sign: int, model: Mapping[str, Any]
) -> dict[str, list[Any]]:
    """The columns on which the row lost most points against the usual ones, worst first."""
    if not model["reasons"]:
        return {"reasons": [], "reason_codes": []}
    losses = dict.fromkeys(model["wording"], 0.0)
    for rule, own in zip(model["rules"], points, strict=True):
        causes = rule["causes"](x) if "causes" in rule else [rule["column"]]
        for name in causes:
            losses[name] += risk_sign * (own - rule["usual"]) / len(causes)
    millionths = {name: math.floor(loss * FINE + 0.5) for name, loss in losses.items()}
    worst = sorted(millionths, key=lambda name: -millionths[name])[: model["reasons"]]

    reasons = []
    codes = []
    for name in worst:
        if millionths[name] >= model["least loss"] * FINE - 0.5:
            tenths = math.floor((millionths[name] + FINE / 20) / (FINE / 10))
            lost = f"{'+' if risk_sign > 0 else '-'}{rounded_text(tenths / 10, 1)}"
            reasons.append(f"{statement(x[name], model['wording'][name])} ({lost})")
            codes.append(model["wording"][name]["code"])
    return {"reasons": reasons, "reason_codes": codes}


def statement(value: Any, wording: Mapping[str, Any]) -> str:
    if value is UNREADABLE:
        return str(wording["if unreadable"])
    if is_missing(value):
        return str(wording["if missing"])
    if "if unseen" in wording:
        if value == UNSEEN:
            return str(wording["if unseen"])
        shown = quoted(value)
    elif "decimals" in wording:
        shown = rounded_text(value, wording["decimals"])
    else:
        shown = (EPOCH + timedelta(seconds=value)).date().isoformat()
    is_special = value in wording.get("special", ())
    return f"{wording['before special' if is_special else 'before value']}{shown}"


def rounded_text(number: float, decimals: int) -> str:
    if abs(number) >= LONGEST_NUMBER:
        return TOO_LONG
    unit = 10.0**decimals
    whole = math.floor(abs(number) + 0.5 / unit)
    fraction = max(0, math.floor((abs(number) - whole) * unit + 0.5))
    digits = str(int(fraction + unit))[1:].rstrip("0")
    return f"{'-' if number < 0 else ''}{whole}.{digits}".removesuffix(".")
