import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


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
