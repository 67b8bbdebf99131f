"""The reports, driven in headless Chromium."""

import html
from pathlib import Path

import pytest
from pages import (
    HOSTILE,
    PHONE,
    column,
    figure,
    is_inside_the_window,
    needs_poppler,
    printed_sheets,
)
from samples import ROOT, customers, split_off

from disjunct import C45Classifier, Study, load_study, run_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


@pytest.fixture(scope="module")
def study():
    X, y = split_off(customers(500))
    X = X.rename(columns={"age": HOSTILE}).replace({"Oslo": "</script><b>Oslo"})
    treatments = ["paper", "soft", "logistic", ("<i>$\\x$", C45Classifier())]
    return run_study(X, y.replace({"yes": "<u>yes"}), treatments, folds=5, repeats=1)


@pytest.fixture(scope="module")
def card_study():
    X, y = split_off(customers(600))
    X = X.rename(columns={"age": "גיל הלקוח", "joined": "joined_" * 30})
    return run_study(X, y, ["pruned", "scorecard"], folds=3, repeats=1)


def test_sections_are_in_order_and_hostile_text_is_text(visit, study):
    page = visit(study.to_html())
    ids = page.locator("section[id]").evaluate_all("all => all.map(each => each.id)")
    assert ids == ["answers", "rules", "cut", "evidence", "data"]
    assert page.locator("nav a").evaluate_all("all => all.map(a => a.hash.slice(1))")[:5] == ids
    assert "rebalance" in page.inner_text("#answers")
    assert page.locator("img, u, i").count() == 0
    assert all(
        text in page.text_content("main") for text in (HOSTILE, "</script><b>Oslo", "<u>yes")
    )
    assert "the smallest rules that cover 20% of the correct rows make" in page.inner_text(
        "#curves"
    )


@pytest.mark.parametrize(
    ("table", "name", "number"),
    [("#comparison", "AUC (sd)", 3), ("#rule-table", "Rows", 5), ("#rule-table", "Precision", 6)],
)
def test_sorting(visit, study, table, name, number):
    page = visit(study.to_html())
    for descending in (False, True):
        page.locator(table).get_by_role("button", name=name).click()
        values = [figure(text) for text in column(page, table, number)]
        assert values == sorted(values, reverse=descending)
        assert len(set(values)) > 2


def test_search_switches_and_outline(visit, study):
    page = visit(study.to_html())
    page.fill("#search", "ONERROR joined")
    expected = [
        r for r in study.rules if "onerror" in r["conditions"] and "joined" in r["conditions"]
    ]
    assert 0 < len(column(page, "#rule-table", 2)) == len(expected) < len(study.rules)
    lines = page.locator('[data-series="3"]:visible')
    assert (n_lines := lines.count()) >= 4
    page.get_by_label("smote", exact=True).uncheck()
    assert (lines.count(), page.locator('[data-series="2"]:visible').count()) == (0, n_lines)
    branches = page.locator(".outline li:visible")
    before = branches.count()
    page.locator(".outline details[open] > summary").first.click()
    assert 0 < branches.count() < before


def test_a_search_for_a_condition_finds_that_phrase(visit, study):
    page = visit(study.to_html())
    page.fill("#search", "member = True")
    found = column(page, "#rule-table", 2)
    assert 0 < len(found) == sum("member = True" in rule["conditions"] for rule in study.rules)
    assert any("member = False" in rule["conditions"] for rule in study.rules)


def test_a_precision_above_99_sorts_as_the_highest(visit, study):
    document = study.to_dict()
    document["model"]["rules"][1] |= {"precision": 0.999, "precision_high": 1.0}
    page = visit(Study(document).to_html())
    for _ in range(2):
        page.locator("#rule-table").get_by_role("button", name="Precision").click()
    assert column(page, "#rule-table", 6)[0].startswith(">99%")


def test_rules_are_filtered_by_class_and_trust(visit, study):
    page = visit(study.to_html())
    page.select_option(".filtered:has(#rule-table) [data-filter=label]", "<u>yes")
    page.select_option(".filtered:has(#rule-table) [data-filter=trust]", "solid")
    wanted = [r for r in study.rules if (r["class"], r["trust"]) == ("<u>yes", "solid")]
    assert set(column(page, "#rule-table", 1)) == {str(rule["rule"]) for rule in wanted}
    page.emulate_media(media="print")
    assert page.inner_text("#matches").startswith(f"{len(wanted)} of {len(study.rules)} rules, fil")


def test_after_back_the_controls_and_the_view_agree(visit, study):
    page = visit(study.to_html())
    page.fill("#search", "joined")
    page.get_by_label("smote", exact=True).uncheck()
    page.goto("about:blank")
    page.go_back()
    page.wait_for_function(
        """() => Boolean(document.querySelector("#search").value)
                === Boolean(document.querySelector("#matches").textContent)
            && document.querySelector('[data-switch="3"]').checked
                !== document.querySelector('[data-series="3"]').classList.contains("off")"""
    )
    is_filtered = len(column(page, "#rule-table", 1)) < len(study.rules)
    assert is_filtered == bool(page.input_value("#search"))


def test_a_scorecard_is_drawn_as_a_card(visit, card_study):
    page = visit(card_study.to_html())
    assert card_study.verdict["use"] == "scorecard"
    (card,) = card_study.to_dict()["models"]
    assert page.locator("#rules table.card tbody").count() == len(card["rules"])
    lines = [line for table in card["tables"].values() for line in table]
    assert {line["conditions"] for line in lines} <= set(column(page, "#rules table.card", 2))
    assert page.locator("#rules .shape:visible").count() >= 2
    assert page.locator("#rules .ladder").is_visible()
    names = page.locator("#rules table.card bdi").all_inner_texts()
    assert "גיל הלקוח" in names  # alone, so that it cannot pull the number to its other side


def test_the_budget_control_shows_held_out_figures(visit, card_study):
    page = visit(card_study.to_html())
    page.select_option("#cut-model", label="scorecard")
    for gain in card_study.treatments["scorecard"]["gains"]:
        page.fill("#budget", f"{100 * gain['budget']:g}")
        for name in ("threshold", "precision", "recall"):
            shown = figure(page.inner_text(f"output[data-cut={name}]"))
            assert shown == pytest.approx(100 * gain[name], abs=0.06)


def test_the_users_budget_and_measure_are_used_throughout(visit):
    X, y = split_off(customers(800))
    study = run_study(X, y, ["pruned", "soft"], folds=4, repeats=1, budget="2.5%", metric="recall")
    page = visit(study.to_html())
    assert page.inner_text("output[data-cut=budget]") == "2.5%"
    assert "Recall at 2.5%" in page.inner_text("#comparison thead")
    assert "AUC is the chance" not in page.inner_text("#answers")


def test_a_name_is_isolated_whole_and_a_flag_is_never_split(visit, cli, churn):
    name = "גיל (2024) הלקוח"
    churn.rename(columns={"age": name}).to_csv("t.csv", index=False)
    cli("study t.csv --target churn --treatments scorecard --folds 4 --repeats 1")
    page = visit(Path("t-study/report.html").read_text(encoding="utf-8"), viewport=PHONE)
    assert f'"{name}"' in page.locator("#rules table.card bdi").all_inner_texts()
    words = page.locator("#answers pre .unbroken")
    assert "--out" in words.all_inner_texts()
    assert words.evaluate_all("all => all.every(word => word.getClientRects().length === 1)")


def test_the_dark_theme_is_light_on_dark(visit, card_study):
    colours = visit(card_study.to_html(), color_scheme="dark").evaluate(
        """["color", "backgroundColor"].map(name =>
            getComputedStyle(document.body)[name].match(/\\d+/g).slice(0, 3).map(Number))"""
    )
    assert min(colours[0]) > 180 > 60 > max(colours[1])


def test_without_a_readable_model_no_chart_is_empty(visit):
    study = run_study(*split_off(customers()), ["forest", "logistic"], folds=3, repeats=1)
    page = visit(study.to_html())
    charts = page.locator("#curves figure").all()
    assert charts
    assert all(chart.locator("svg [data-series]").count() for chart in charts)
    assert page.locator("#errors svg").count() == 0


def test_a_study_of_version_1_is_drawn(visit):
    study = load_study(ROOT / "tests/fixtures/v1/study.json")
    page = visit(study.to_html())
    assert len(column(page, "#rule-table", 1)) == len(study.rules)
    assert set(study.treatments) <= set(page.inner_text("#comparison").split())


def test_the_pages_of_evaluate_and_errors(visit, cli, tmp_path):
    for name, seed in (("old", 0), ("new", 1)):
        customers(900, seed).rename(columns={"age": HOSTILE}).to_csv(f"{name}.csv", index=False)
    cli("fit old.csv --target churn --treatment scorecard --out model.json")
    cli("evaluate model.json new.csv --out evaluate.html")
    cli("predict model.json new.csv --out scored.csv")
    cli("errors scored.csv --target churn --prediction prediction --out errors.html")
    for name in ("evaluate", "errors"):
        page = visit((tmp_path / f"{name}.html").read_text(encoding="utf-8"), viewport=PHONE)
        assert "<img src=x onerror=alert(1)>" in page.text_content("main")
        assert page.locator("img").count() == 0
        assert is_inside_the_window(page)


def test_it_reads_without_scripts(visit, study):
    page = visit(study.to_html(), java_script_enabled=False)
    assert len(column(page, "#rule-table", 1)) == len(study.rules)
    assert page.locator("svg[role=img]:visible").count() == page.locator("figure").count() == 4
    assert page.locator("input:visible, select:visible").count() == 0
    assert page.locator("[data-gains]:visible").count() > 0


def test_on_a_phone_wide_tables_say_so_and_keep_their_labels(visit, study, card_study):
    assert is_inside_the_window(visit(card_study.to_html(), viewport=PHONE))
    page = visit(study.to_html(), viewport=PHONE)
    assert is_inside_the_window(page)
    box, label = page.locator(".scroll:has(#comparison)"), page.locator("#comparison td").first
    assert box.locator("..").locator(".cue").is_visible()
    left = label.bounding_box()["x"]
    assert box.evaluate("box => (box.scrollLeft = 200, box.scrollLeft)") == 200
    assert label.bounding_box()["x"] == pytest.approx(left, abs=1)


def test_no_labels_overlap_or_leave_their_chart(visit, study):
    faults = visit(study.to_html()).evaluate(
        """[...document.querySelectorAll("figure svg")].flatMap(svg => {
            const frame = svg.getBoundingClientRect();
            const boxes = [...svg.querySelectorAll("text")]
                .map(t => [t.textContent, t.getBoundingClientRect()]);
            const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1
                && a.top < b.bottom - 1 && b.top < a.bottom - 1;
            return boxes.filter(([, a], i) => a.left < frame.left - 1 || a.right > frame.right + 1
                || boxes.slice(i + 1).some(([, b]) => meet(a, b))).map(([text]) => text);
        })"""
    )
    assert faults == []


def test_5000_rules_stay_under_5_mb(visit, study):
    document = study.to_dict()
    rules = [
        study.rules[0] | {"rule": n, "conditions": f"{n} <= a and " * 150} for n in range(5_000)
    ]
    document["model"] |= {"rules": rules, "rule_count": 5_000}
    text = Study(document).to_html()
    assert len(text.encode()) < 5e6
    page = visit(text)
    assert "of 5,000 rules" in page.inner_text("#rules .warning")
    page.fill("#search", "123")
    assert page.inner_text("#matches").startswith("1 of")


def test_the_papers_report(visit, cli, tmp_path):
    cli("paper --datasets haberman,glass")
    page = visit((tmp_path / "paper-results/report.html").read_text(encoding="utf-8"))
    page.get_by_label("pruned", exact=True).uncheck()
    assert page.locator("[data-series]:visible").count() == 2 * 2 * 5
    assert "test fold (optimistic)" in page.inner_text("#table3")
    page.set_viewport_size(PHONE)
    page.locator("#table3 .scroll").evaluate("box => box.scrollLeft = box.scrollWidth")
    name, way = (page.locator("#table3 td").nth(each).bounding_box() for each in (0, 1))
    assert way["x"] >= name["x"] + name["width"] - 1


def test_a_study_displays_itself_in_a_notebook(study):
    assert study.to_html() in html.unescape(study._repr_html_())


def test_folded_tables_are_printed(visit, study):
    page = visit(study.to_html())
    folded = page.locator("#evidence details table").first
    assert not folded.evaluate("table => table.checkVisibility()")
    page.emulate_media(media="print")
    assert folded.evaluate("table => table.checkVisibility()")


@needs_poppler
def test_on_paper_the_recommended_model_is_alone_and_whole(visit, card_study):
    sheets = printed_sheets(visit(card_study.to_html()))
    (sheet,) = (each for each in sheets if "Add up the points" in each)
    assert "Probability" in sheet  # the ladder, which follows the last rule
    assert not any("Synthetic" in each for each in sheets)  # a heading of the tree's rules


@needs_poppler
def test_on_paper_headings_repeat_and_the_tree_is_unfolded(visit, study):
    document = study.to_dict() | {"models": []}
    document["verdict"]["use"] = document["model"]["treatment"]
    rules = [study.rules[0] | {"rule": n, "conditions": f"marker {n}"} for n in range(1, 150)]
    document["model"] |= {"rules": rules, "rule_count": len(rules)}
    page = visit(Study(document).to_html())
    sheets = [sheet for sheet in printed_sheets(page) if "marker" in sheet]
    assert len(sheets) > 2
    assert all("Precision" in sheet for sheet in sheets)
    page.emulate_media(media="print")
    assert page.locator(".outline li").evaluate_all("all => all.every(li => li.checkVisibility())")
