"""Wherever two features meet, the command refuses clearly or all of its figures agree."""

import html
import json
import re
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from combinations import FLAGS, drawn, every_pair, name_of, pairs_in, refusals
from samples import payments, split_off
from sklearn.metrics import roc_auc_score

from disjunct import add_history, evaluate_model, load_model
from disjunct.table.follow_up import Cases, outcomes_by
from disjunct.table.schema import Column

CASES = drawn()
CAUSES = ["calls", "fee", "plan", "age", "region"]
POLICY = '[scale]\n[columns.calls]\ndirection = "up"\n'
DERIVED = '[derived]\nfee_per_year = "fee / age"\n'
PAGE_NAMES = {"flagged": "Rows flagged", "precision": "Precision", "recall": "Recall", "auc": "AUC"}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


def test_every_pair_occurs():
    assert set().union(*map(pairs_in, CASES)) == set(every_pair())


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_it_is_refused_clearly_or_its_figures_agree(cli, shortened, case):
    if case["long"]:
        shortened()
    tables = {name: table_for(case, seed) for seed, name in enumerate(["first", "later", "test"])}
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)
    *earlier, last = fit_commands(case)
    if reasons := refusals(case):
        assert reasons[0] in refusal_of(cli, [*earlier, last])
        return
    for line in earlier:
        cli(line)
    said = cli(last).out

    review = json.loads(Path("m.json").read_text())["review"]
    trained = "later" if case["refresh"] else "first"
    by_hand = counted_by_hand(cli, case)
    check_folds(case, review["folds"], tables[trained], trained)
    check_fit(cli, case, review, said, by_hand)
    check_evaluate(cli, tables["test"], by_hand)
    check_query(cli)
    check_columns(cli, case, review, tables[trained], trained)
    check_what_if(cli, case)
    check_queue(cli, case)
    check_page_with_test_file(cli, case, by_hand)
    if has_columns():
        assert "These rows flatter the model" in cli(f"evaluate m.json {trained}.csv").out


def has_columns():
    """A tree may be pruned to one rule. Nothing can then flatter it, and it knows no table."""
    return bool(load_model("m.json")._model.used_columns())


def table_for(case, seed):
    table = payments(7_000 if case["long"] else 2_500, seed=10 * seed)
    if case["time"] == "changing":
        is_cured = (table.day > "2024-04-30") & (table.calls >= 3) & (table.index % 5 > 0)
        table.loc[is_cured, "left"] = 0
    table["owed"] *= np.where(table.sex == "F", 3, 1)
    # A third of the cases end after 6 months, and a few events come after the horizon.
    table["months"] = np.where(table.left, 3, 24 - 18 * (table.index % 3 == 0))
    table.loc[table.index % 50 == 0, "months"] = 20
    columns = [column for name, (column, _) in FLAGS.items() if case[name] and column]
    if case["history"]:
        table = add_history(table, "customer", "day", ["30d"])
        table.loc[(table.count_30d >= 2) & (table.index % 2 == 0), "left"] = 1
        columns += ["count_30d", "seconds_since_last"]
    return table[[*CAUSES, *columns, "left"]]


def as_judged(case, table):
    """The rows that count, with their labels and their weights."""
    table = table[table.weight > 0] if case["weights"] else table.assign(weight=1)
    if not case["unfinished"]:
        return table
    cases = Cases(
        Column("months"), *(table[name].to_numpy(float) for name in ("months", "left", "weight"))
    )
    cases = cases._replace(has_event=cases.has_event == 1)
    if case["time"]:
        cases = cases._replace(starts=pd.to_datetime(table.day).astype("int64").to_numpy(float))
    outcomes = outcomes_by(12, cases)
    judged = table.assign(left=1 * outcomes.is_positive, weight=table.weight * outcomes.weights)
    return judged[judged.weight > 0]


def fit_commands(case):
    flags = [flag for name, (_, flag) in FLAGS.items() if case[name]]
    if policy := POLICY * case["policy"] + DERIVED * (case["derived"] == "written"):
        Path("policy.toml").write_text(policy)
        flags.append("--policy policy.toml")
    if case["derived"] == "found":
        flags.append("--derive")
    if case["protected"] == "benefit":
        flags.append("--flag-means benefit")
    lines = [f"fit first.csv --treatment {case['kind']} {' '.join(flags)} --out m.json"]
    if case["refresh"]:
        lines = [
            lines[0].replace("m.json", "old.json"),
            "fit later.csv --from old.json --out m.json",
        ]
    if case["test"]:
        lines[-1] += " --test test.csv"
    return lines


def refusal_of(cli, lines):
    for line in lines:
        finished = cli(line, status=None)
        if finished.status:
            assert finished.status == 2
            assert not Path("m.json").exists()
            return finished.err
    return ""


def counted_by_hand(cli, case):
    cli("predict m.json test.csv --out scored.csv")
    scored = pd.read_csv("scored.csv")
    assert scored.probability.between(0, 1, inclusive="neither").all()
    scored = as_judged(case, scored)
    flagged = scored[scored.prediction == 1]
    positive = scored[scored.left == 1]
    cli("predict m.json test.csv --budget 20% --out queue.csv")
    queued = pd.read_csv("queue.csv").prediction[scored.index]
    return {
        "rows": len(scored),
        "base_rate": np.average(scored.left, weights=scored.weight),
        "flagged": np.average(scored.prediction, weights=scored.weight),
        "precision": np.average(flagged.left, weights=flagged.weight) if len(flagged) else None,
        "recall": np.average(positive.prediction, weights=positive.weight),
        "auc": roc_auc_score(scored.left, scored.probability, sample_weight=scored.weight),
        "queued": np.average(queued, weights=scored.weight),
    }


def check_query(cli):
    query = cli("rules m.json --format sql --dialect duckdb").out
    with duckdb.connect() as database:
        found = database.execute(f"CREATE TABLE data AS FROM 'test.csv'; {query}").df()
    scored = pd.read_csv("scored.csv")
    np.testing.assert_allclose(found.probability, scored.probability, 0, 1e-9)
    assert list(found.prediction.astype(int)) == list(scored.prediction)
    assert list(found.rule) == list(scored.rule)


def check_columns(cli, case, review, table, name):
    cli(f"columns {name}.csv --model m.json --out columns.csv")
    found = pd.read_csv("columns.csv").set_index("column")
    saved = pd.DataFrame(review["columns"]).set_index("column").loc[table.columns[:-1]]
    assert found.used[saved.index].equals(saved.used)
    assert found.why.notna().all()
    assert ("stability_index" in found) == bool(case["time"])
    read = load_model("m.json")._model.sources.needed_columns
    assert set(saved.index[saved.used]) == {column.name for column in read}
    if not (case["refresh"] and case["long"]):  # a refresh holds all rows, and a review a sample
        assert found.auc[CAUSES].to_dict() == pytest.approx(saved.auc[CAUSES].to_dict(), abs=0.03)
    judged = as_judged(case, table)
    expected = np.average(judged.fee.isna(), weights=judged.weight)
    assert found.missing.fee == pytest.approx(expected, abs=0.01 if case["long"] else 1e-9)


def check_what_if(cli, case):
    named = ["calls", "fee", "plan", *(["owed"] if case["amount"] else [])]
    line = f"predict m.json test.csv --what-if {','.join(named)} --rule-points --out advice.csv"
    if case["kind"] != "scorecard":
        assert "Only a scorecard" in cli(line, status=2).err
        return
    cli(line)
    advice = pd.read_csv("advice.csv")
    start = load_model("m.json")._model.formula().start
    np.testing.assert_allclose(start + advice.filter(like="points_").sum(axis=1), advice.points)
    advised = advice.dropna(subset="what_if")
    assert advised.prediction.all()
    assert len(advised) > advice.prediction.sum() / 2
    advised = advised.assign(**{name: advised[f"what_if_{name}"] for name in named})
    assert not load_model("m.json").predict(advised).astype(int).any()


def check_queue(cli, case):
    cli("predict m.json test.csv --top 40 --per region --out queues.csv")
    scored = pd.read_csv("queues.csv")
    assert set(scored.groupby("region").prediction.sum()) == {40}
    flagged = as_judged(case, scored).query("prediction == 1")
    found = json.loads(cli("evaluate m.json test.csv --top 40 --per region --json").out)
    check_counts(found)
    assert found["precision"] == pytest.approx(np.average(flagged.left, weights=flagged.weight))


def check_counts(results):
    """They add up, and fit one confusion matrix."""
    tp, fn, fp, tn = (results["confusion"][key] for key in ("tp", "fn", "fp", "tn"))
    rows = results["rows"]
    assert tp + fn + fp + tn == pytest.approx(rows)
    assert results["base_rate"] == pytest.approx((tp + fn) / rows)
    assert value(results, "flagged") == pytest.approx((tp + fp) / rows)
    assert value(results, "recall") == pytest.approx(tp / (tp + fn))
    assert value(results, "precision") == (pytest.approx(tp / (tp + fp)) if tp + fp else None)
    for parts in filter(None, [results.get("grades"), results["fairness"]]):
        assert sum(each["rows"] for each in parts) == rows
    for cut in results.get("cuts") or results["gains"]:
        caught = cut["flagged"] * (cut["precision"] or 0)
        assert caught == pytest.approx(cut["recall"] * results["base_rate"])
        assert caught + (1 - cut["flagged"]) * (cut["unflagged_rate"] or 0) == pytest.approx(
            results["base_rate"]
        )


def check_folds(case, folds, table, name):
    check_counts(folds)
    source = folds["source"]
    is_held_whole = case["refresh"] or case["unfinished"]
    is_sample = case["long"] and case["kind"] in ("scorecard", "alerts") and not is_held_whole
    assert (source["kind"], source["name"], source["seen"]) == ("folds", f"{name}.csv", "")
    assert (source["is_sample"], bool(source["since"])) == (is_sample, bool(case["time"]))
    used = as_judged(case, table)
    if case["time"]:
        used = used[used.day >= source["since"].removeprefix("day >= ")]
    if not is_sample:
        assert (folds["rows"], folds["positives"]) == (len(used), used.left.sum())
    assert bool(folds["fairness"]) == bool(case["protected"])


def check_fit(cli, case, review, said, by_hand):
    """The terminal and the page against the saved file, for the folds and any test file."""
    cli("report m.json")
    page = Path("m.html").read_text("utf-8")
    columns = page_measures(page)
    sentences = re.findall(r"^On (.*) it (flagged .*)$", said, re.MULTILINE)
    saved = [review["folds"], *([review["test"]] if case["test"] else [])]
    assert len(columns) == len(sentences) == len(saved)
    sources = zip(columns, sentences, saved, ["folds", "the test file"], strict=False)
    for heading, (source, sentence), results, kind in sources:
        assert kind in heading
        assert kind in source
        figures = {name: value(results, name) for name in PAGE_NAMES}
        check_page_figures(columns[heading], figures)
        check_sentence(sentence, figures)
    assert ("No test file was given" in page) == (not case["test"])
    assert ("rates from the test file" in page) == case["test"]
    if case["test"]:
        check_counts(review["test"])
        assert {name: value(review["test"], name) for name in PAGE_NAMES} == pytest.approx(
            {name: by_hand[name] for name in PAGE_NAMES}
        )


def check_evaluate(cli, table, by_hand):
    found = json.loads(cli("evaluate m.json test.csv --json").out)
    check_counts(found)
    figures = {name: by_hand[name] for name in ("rows", "base_rate", *PAGE_NAMES)}
    in_python = evaluate_model(load_model("m.json"), *split_off(table, "left"))
    for door in (found, in_python):
        # A long table's AUC is from bins of its scores.
        assert {name: door[name] for name in figures} == pytest.approx(figures, abs=2e-4)
        at_budget = next(each for each in door["gains"] if each["budget"] == 0.2)
        assert at_budget["flagged"] == pytest.approx(by_hand["queued"])
        assert not door["seen"]
    assert in_python["verdict"] == found["verdict"]
    sentence = cli("evaluate m.json test.csv").out.splitlines()[1]
    check_sentence(re.sub(r" \(promised .*?\)", "", sentence), by_hand)


def check_page_with_test_file(cli, case, by_hand):
    cli("report m.json --test test.csv")
    page = Path("m.html").read_text("utf-8")
    folds, test = page_measures(page).items()
    assert (folds[0].startswith("From the folds"), test[0]) == (True, "From the test file")
    check_page_figures(test[1], by_hand)
    if has_columns():
        assert ("The rules are not judged" in page) == case["test"]
    for budgets, flagged, *_ in page_table(page, "cuts")[1:]:
        ends = [float(each) for each in budgets.split(" to ")]
        if ends[0] <= 20 <= ends[-1]:
            assert float(flagged) == pytest.approx(100 * by_hand["queued"], abs=0.051)
            break
    else:
        pytest.fail("The page has no cut-off at 20%.")
    assert (
        sum(int(row[1].replace(",", "")) for row in page_table(page, "grades")[1:])
        == by_hand["rows"]
    )


def check_page_figures(column, figures):
    for name, title in PAGE_NAMES.items():
        if figures[name] is not None:
            shown = float(column[title].split()[0].rstrip("%"))
            assert shown == pytest.approx(100 * figures[name], abs=0.051), name


def check_sentence(sentence, figures):
    """Each figure is right to its last digit."""
    named = re.findall(r"(flagged|precision|recall|AUC) (\d+)\.?(\d*)", sentence)
    assert len(named) >= 2
    for name, whole, decimals in named:
        margin = 0.51 * 10 ** -len(decimals)
        assert float(f"{whole}.{decimals}") == pytest.approx(
            100 * figures[name.lower()], abs=margin
        )


def value(results, name):
    """Of saved results, or of those of `evaluate`."""
    figure = results["ranking"]["auc"] if name == "auc" else results[name]
    return figure["value"] if isinstance(figure, dict) else figure


def page_table(page, name):
    table = re.search(f'id="{name}".*?</table>', page, re.DOTALL)[0]
    return [
        [html.unescape(re.sub("<.*?>", "", cell)) for cell in re.findall("<t[hd].*?</t[hd]>", row)]
        for row in re.findall("<tr.*?</tr>", table, re.DOTALL)
    ]


def page_measures(page):
    """By the heading of each source, and then by the name of the measure."""
    header, *rows = page_table(page, "measures")
    return {
        heading: {row[0]: row[place] for row in rows}
        for place, heading in enumerate(header)
        if place
    }
