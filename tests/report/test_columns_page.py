"""The page of a review of columns, in headless Chromium."""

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
from samples import applicants

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


@pytest.fixture
def text(cli):
    table = applicants(3_000).rename(columns={"zone": HOSTILE}).replace({"sales": "<u>sales"})
    table.insert(0, "case_id", table.index + 1_000)
    table.to_csv("rows.csv", index=False)
    cli("fit rows.csv --treatment scorecard --max-rules 2 --out m.json")
    cli("columns rows.csv --model m.json --time opened --out page.html")
    return Path("page.html").read_text("utf-8")


@pytest.mark.parametrize("viewport", [None, PHONE], ids=["wide", "phone"])
def test_each_column_has_a_chart_and_its_bins_and_users_text_is_text(visit, text, viewport):
    page = visit(text, viewport=viewport)
    assert is_inside_the_window(page)
    assert page.locator("img, u").count() == 0
    names = column(page, "#columns", 1)
    assert HOSTILE in names
    assert names[-2:] == ["case_id", "opened"]
    assert page.locator("#bins h3").all_inner_texts() == names[:-2]
    for number, chart in enumerate(page.locator("svg.rates").all(), 1):
        heights = chart.locator("rect").evaluate_all("all => all.map(bar => bar.getBBox().height)")
        rates = [figure(each) for each in column(page, f"#column-{number} .bins", 4)]
        scale = max(heights) / max(rates)
        assert heights == pytest.approx([scale * rate for rate in rates], abs=0.8 * scale)
    assert page.locator("svg.rates").count() == page.locator(".periods").count() == len(names) - 2


def test_it_sorts(visit, text):
    page = visit(text)
    page.get_by_role("button", name="Sort by AUC").click()
    aucs = column(page, "#columns", 4)
    assert aucs[-2:] == ["-", "-"]
    assert aucs[:-2] == sorted(aucs[:-2], key=figure)
    page.get_by_role("button", name="Sort by Used").click()
    used = column(page, "#columns", 7)
    assert (used, used[0], used[-1]) == (sorted(used), "no", "yes")


@needs_poppler
def test_in_print_no_columns_bins_are_split(visit, text):
    sheets = printed_sheets(visit(text))
    assert "Would be the next" in sheets[0]
    assert len(sheets) > 2
    for sheet in filter(str.strip, sheets[1:]):
        assert sheet.count("Information value") == sheet.count("Positives") > 0
