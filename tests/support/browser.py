"""Chromium, signed in to the dashboard. Any script error, alert or breach of the content policy fails the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from forgehand_cli import children, programs

_AXE = "axe-core@4.14.1"


@pytest.fixture(scope="module")
def browser():
    """For a module at a time: while Playwright runs, no other test can start an event loop in this thread."""
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), env=children.environment())


@pytest.fixture
def tab(browser):
    """A page that nobody is signed in to."""
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 900}, reduced_motion="reduce") as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        # A refusal by the API is logged too, and some tests ask for one.
        context.on("console", lambda m: m.type == "error" and "Failed to load" not in m.text and faults.append(m.text))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def page(stage, tab):
    tab.goto(stage.stack.dashboard)
    expect(tab.get_by_role("heading", name="All runs")).to_be_visible()
    return tab


def open_run(page, run):
    page.goto(f"{page.url.partition('#')[0]}#/runs/{run['id']}")
    expect(page.get_by_role("region", name="Timeline")).to_be_visible()


def assert_accessible(page):
    """By axe's rules, in light at a desk and in dark on a phone, where nothing may be wider than the screen."""
    page.evaluate((programs.npm_package(_AXE) / "axe-core/axe.min.js").read_text())
    for scheme, width in (("dark", 360), ("light", 1400)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        violations = page.evaluate("axe.run({preload: false})")["violations"]
        assert [(v["id"], node["html"], node["failureSummary"]) for v in violations for node in v["nodes"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
