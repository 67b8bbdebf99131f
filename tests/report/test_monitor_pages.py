"""The pages of `evaluate` and `errors`, as someone reads them who is sent nothing else."""

from pathlib import Path

import numpy as np
import pytest
from pages import PHONE, column, is_inside_the_window, needs_poppler, printed_sheets
from samples import accounts, selected

from disjunct import ScorecardClassifier, TreatmentClassifier, evaluate_model, save_model
from disjunct._text import fine_percent

X, y, _ = accounts(4_000)
NEW_X, NEW_Y, TRUTH = accounts(6_000, seed=1)
BY = "the_month_in_which_the_account_was_last_reviewed_by_the_team"
DESKTOP = {"width": 1280, "height": 800}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.fixture
def year(cli):
    """Its calls have stopped mattering, and its last month has collapsed."""
    save_model(ScorecardClassifier().fit(X, y), "card.json")
    rows, labels, _ = accounts(6_000, seed=1, calls=0, base=-3.6)
    month = 1 + rows.index % 12
    labels = labels.mask(month == 12, np.roll(labels, 1))
    rows = rows.assign(left=labels, **{BY: [f"2025-{each:02}-01" for each in month]})
    rows.loc[0, "plan"] = "weekly"
    rows.to_csv("year.csv", index=False)
    cli(f"evaluate card.json year.csv --by {BY} --out page.html")
    return Path("page.html").read_text(encoding="utf-8"), evaluate_model("card.json", rows, labels)


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP])
def test_a_year_of_checks(visit, year, viewport):
    text, found = year
    page = visit(text, viewport=viewport)
    answers = page.inner_text("#answers")
    n_errors = found.confusion["fn"] + found.confusion["fp"]
    wanted = ["card.json on year.csv", "'2025-12' changed", "'weekly'", f"{n_errors:,} in 6,000"]
    assert all(each in answers for each in [*wanted, f"{100 * found.threshold:.1f}%"])
    assert column(page, "#groups", 2)[-1] == "changed"
    titles = page.locator("#groups figure h4").all_inner_texts()
    assert titles == ["Positive rows", "AUC", "Precision", "Recall", "Rows flagged"]
    assert page.locator("#groups figure").nth(1).locator("circle").count() == 2 * 12

    decayed = page.locator("#band-table tr", has_text="decayed").first.inner_text()
    band = next(b for rule in found.rules for b in rule["bands"] if b["status"] == "decayed")
    assert band["conditions"] in decayed
    assert fine_percent(band["trained_rate"]) in decayed
    assert is_inside_the_window(page)
    first_figure = page.locator("#groups td:not(.words)").first.bounding_box()
    assert first_figure["x"] + first_figure["width"] < viewport["width"]


def test_each_charts_last_label_is_inside_it(visit, year):
    page = visit(year[0])
    page.emulate_media(media="print")
    for chart in page.locator("#groups figure > svg").all():
        box, label = chart.bounding_box(), chart.get_by_text("2025-12").bounding_box()
        assert label["x"] + label["width"] <= box["x"] + box["width"]


def test_a_comparison_leads_its_page_and_no_groups_name_is_broken(visit):
    card, other = (ScorecardClassifier(max_rules=n).fit(X, y) for n in (4, 2))
    by = NEW_X.region.replace("north", "Northumberland")
    found = evaluate_model(card, NEW_X, NEW_Y, against=other, by=by)
    page = visit(found.to_html(), viewport=PHONE)
    first_row = page.locator("table tbody tr").first.locator("td").all_inner_texts()
    assert first_row == ["AUC", f"{100 * found.auc:.1f}", f"{100 * found.against['auc']:.1f}"]
    n_lines = """cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size;
    }"""
    assert page.locator("#groups td", has_text="Northumberland").evaluate(n_lines) == 1
    assert "Concentration" not in page.inner_text("#measures")


@needs_poppler
def test_paper_has_the_periods_and_the_bands(visit, year):
    printed = " ".join(" ".join(printed_sheets(visit(year[0]))).split())
    assert all(each in printed for each in ("2025-12 changed", "Band by band", "Rows flagged"))


@needs_poppler
def test_on_paper_a_long_tree_starts_with_its_decayed_rules(visit):
    tree = TreatmentClassifier("unpruned").fit(X, y)
    rules = tree.rules_[tree.rules_["rule"] > 60].sort_values("real_rows")
    inside = selected(NEW_X, rules["where"].iloc[-1:])[0]
    found = evaluate_model(tree, NEW_X, NEW_Y.mask(inside, 1 - rules["class"].iloc[-1]))
    page = visit(found.to_html())
    assert column(page, "#rule-table", 1)[0] == str(rules["rule"].iloc[-1])
    table = " ".join(printed_sheets(page)).split("Each rule's record")[1]
    assert table.count("decayed") >= 3  # beside the words that explain it


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP])
def test_a_segments_sql_is_copied_whole(cli, visit, viewport):
    rows = NEW_X.replace("west", "far  west").assign(left=NEW_Y.astype("Int64"))
    rows["score"] = np.where(NEW_X.region == "west", TRUTH / 4, TRUTH)
    rows.loc[:9, "left"] = None
    rows.to_csv("t.csv", index=False)
    cli("errors t.csv --target left --prediction score --out page.html")
    text = Path("page.html").read_text(encoding="utf-8")
    page = visit(text, viewport=viewport, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy the SQL").first.click()
    page.get_by_role("button", name="Copied").wait_for()
    page.get_by_role("button", name="Copied").wait_for(state="detached")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == page.inner_text(".sql")
    assert np.array_equal(selected(rows, [copied])[0], NEW_X.region == "west")
    assert "leave out 10 rows without a true class" in page.inner_text("#segments")
    assert "A score above 0.5" in page.inner_text("#answers")
    assert is_inside_the_window(page)
