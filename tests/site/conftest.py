import chromium
import pytest
from pages import SITE
from playwright.sync_api import sync_playwright
from server import serving


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture(scope="session")
def site_address():
    with serving(SITE) as address:
        yield address


@pytest.fixture
def visit(browser, site_address):
    """Open a page. Any error, failed request or request outside the site fails the test."""
    contexts, faults = [], []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def open_page(path, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.route(lambda url: not url.startswith(site_address), refuse)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
        page.goto(site_address + path)
        if options.get("java_script_enabled", True):
            page.wait_for_load_state()
            page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
