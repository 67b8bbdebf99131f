"""The reports, driven in headless Chromium."""

import html
import shutil

import pytest
from playwright.sync_api import sync_playwright
from samples import customers, split_off

from disjunct import C45Classifier, Study, run_study

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
HOSTILE = "</td><img src=x onerror=alert(1)>$\\x$"
pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def study():
    X, y = split_off(customers(500))
    X = X.rename(columns={"age": HOSTILE}).replace({"Oslo": "</script><b>Oslo"})
    treatments = ["paper", "soft", "logistic", ("<i>$\\x$", C45Classifier())]
    return run_study(X, y.replace({"yes": "<u>yes"}), treatments, folds=5, repeats=1)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page; afterwards, check that it logged nothing and asked for nothing else."""
    events, path = [], tmp_path / "page.html"

    def visit(text, **options):
        path.write_text(text, encoding="utf-8")
        page = browser.new_page(**options)
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda request: request.url != path.as_uri() and events.append(request))
        page.goto(path.as_uri())
        return page

    yield visit
    assert events == []


def column(page, table, number):
    return page.locator(f"{table} tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_sections_are_in_order_and_hostile_text_is_text(visit, study):
    page = visit(study.to_html())
    ids = page.locator("section").evaluate_all("all => all.map(each => each.id)")
    assert ids == ["verdict", "treatments", "curves", "errors", "rules", "data"]
    assert page.locator("img, u, i").count() == 0
    assert all(
        text in page.text_content("main") for text in (HOSTILE, "</script><b>Oslo", "<u>yes")
    )
    assert "the smallest rules that cover 20% of the correct rows make" in page.inner_text(
        "#curves"
    )


@pytest.mark.parametrize(
    ("table", "name", "number"), [("#comparison", "AUC (sd)", 2), ("#rule-table", "Real size", 6)]
)
def test_sorting(visit, study, table, name, number):
    page = visit(study.to_html())
    for descending in (False, True):
        page.locator(table).get_by_role("button", name=name).click()
        values = [float(text.split()[0]) for text in column(page, table, number)]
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
    assert lines.count() == 4
    page.get_by_label("smote", exact=True).uncheck()
    assert (lines.count(), page.locator('[data-series="2"]:visible').count()) == (0, 4)
    page.locator(".outline summary").first.click()
    assert page.locator(".outline li:visible").count() == 1


def test_it_reads_without_scripts_and_fits_a_phone(visit, study):
    page = visit(study.to_html(), java_script_enabled=False)
    assert len(column(page, "#rule-table", 1)) == len(study.rules)
    assert (page.locator("figure svg:visible").count(), page.locator("input:visible").count()) == (
        6,
        0,
    )
    page = visit(study.to_html(), viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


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


def test_a_study_displays_itself_in_a_notebook(study):
    assert study.to_html() in html.unescape(study._repr_html_())


def test_folded_tables_are_printed(visit, study):
    page = visit(study.to_html())
    folded = page.locator("#treatments details table")
    assert not folded.evaluate("table => table.checkVisibility()")
    page.emulate_media(media="print")
    assert folded.evaluate("table => table.checkVisibility()")
