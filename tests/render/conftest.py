"""A real Chromium, for the tests of the page."""

import contextlib
import itertools
import shutil

import pytest

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    names = ("chromium", "chromium-browser", "google-chrome")
    if (path := next(filter(None, map(shutil.which, names)), None)) is None:
        pytest.skip("no Chromium is on the PATH")
    with (
        playwright.sync_playwright() as driver,
        contextlib.closing(driver.chromium.launch(executable_path=path, args=QUIET)) as opened,
    ):
        yield opened


@pytest.fixture
def show(browser, tmp_path):
    """Open a report, or HTML. Afterwards, nothing may have gone wrong or been requested."""
    trouble, numbers = [], itertools.count()
    allowed = "data:", tmp_path.as_uri()

    def opened(report, fragment="", **options):
        file = tmp_path / f"page{next(numbers)}.html"
        file.write_text(report if isinstance(report, str) else report.to_html(), "utf-8")
        context = browser.new_context(offline=True, **options)
        page = stack.enter_context(contextlib.closing(context)).new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda sent: sent.url.startswith(allowed) or trouble.append(sent.url))
        page.goto(file.as_uri() + fragment)
        return page

    with contextlib.ExitStack() as stack:
        yield opened
    assert trouble == []
