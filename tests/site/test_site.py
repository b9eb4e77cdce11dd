"""The built site in Chromium, as a reader meets it: no kernel and no network."""

import re
from functools import cache
from io import BytesIO
from urllib.parse import unquote, urlsplit

import jupytext
import nbformat
import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from pages import CHAPTERS, PAGES, SITE, source
from PIL import Image
from playwright.sync_api import expect

import ksvdlib as kl

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
WITH_CONTROLS = [page for page in PAGES if re.search(r"^explore\(", source(page), re.MULTILINE)]
# Between them, these pages use every colour.
EVERY_STYLE = ["book/index", "book/6-certificate", "book/coursework", "book/reference"]
FRONT = "book/index.html"


def loaded_picture(figure):
    """The address of the picture on show. Addresses are digests, so they change when it does."""
    return figure.locator("img").evaluate(
        "async (img) => { img.loading = 'eager'; await img.decode(); return img.currentSrc }"
    )


def unfold_solutions(page):
    page.add_style_tag(content="* { transition: none !important }")
    titles = page.locator(".solution.toggle-hidden > .admonition-title")
    titles.evaluate_all("(all) => all.forEach((title) => title.click())")


@pytest.mark.parametrize("name", WITH_CONTROLS)
def test_every_control_changes_its_picture_by_keyboard(visit, name):
    page = visit(f"{name}.html")
    unfold_solutions(page)
    figures = page.locator("figure.explore").all()
    assert len(figures) == len(re.findall(r"^explore\(", source(name), re.MULTILINE))
    for figure in figures:
        for control in figure.locator("input, select").all():
            label = control.evaluate("(input) => input.labels[0].textContent")
            keys = ["Space"] * 2 if control.get_attribute("type") == "checkbox" else ["Home", "End"]
            start = control.input_value()
            pictures = set()
            for key in keys:
                control.press(key)
                pictures.add(loaded_picture(figure))
            assert len(pictures) == 2, f"{label} changes nothing"
            control.evaluate("(input, value) => { input.value = value }", start)


@pytest.mark.parametrize("name", [*PAGES, "genindex"])
def test_page_is_whole_on_a_phone(visit, name):
    page = visit(f"{name}.html", **PHONE)
    unfold_solutions(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    cut_off = page.locator("article span.math").evaluate_all(
        """(all) => all.filter((e) => !e.closest('table, dl.py'))
                       .filter((e) => e.getBoundingClientRect().right > 375)
                       .map((e) => e.textContent)"""
    )
    assert not cut_off
    # MathJax shows an unknown macro as red text and any other fault as an error box.
    assert not page.locator("mjx-merror, mjx-mtext[style*=red]").all_text_contents()
    assert not page.locator("article .math:not(:has(mjx-container))").all_text_contents()
    for figure in page.locator("figure.picture").all():
        assert loaded_picture(figure)
        assert len(figure.locator("img").get_attribute("alt")) > 30


@cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@cache
def anchors(path):
    return {tag["id"] for tag in parsed(path).select("[id]")}


@pytest.mark.parametrize("name", [*PAGES, "genindex"])
def test_every_link_inside_the_site_has_a_target(name):
    here = SITE / f"{name}.html"
    for link in parsed(here).select("a[href]"):
        address = urlsplit(link["href"])
        if not address.scheme:
            target = (here.parent / unquote(address.path)).resolve() if address.path else here
            assert target.is_file(), link["href"]
            assert not address.fragment or address.fragment in anchors(target), link["href"]


def test_the_root_leads_to_the_front_page(browser, site_address):
    page = browser.new_page()
    page.goto(site_address)
    expect(page).to_have_url(site_address + FRONT)
    page.close()


def test_a_tap_moves_a_slider(visit):
    figure = visit(FRONT, **PHONE).locator("figure.explore").first
    slider = figure.locator("input[type=range]").first
    box, pictures = slider.bounding_box(), set()
    for x in (5, box["width"] - 5):
        slider.tap(position={"x": x, "y": box["height"] / 2})
        pictures.add(loaded_picture(figure))
    assert len(pictures) == 2


@pytest.mark.parametrize("reader", ["without JavaScript", "in print"])
def test_the_default_frame_shows_with_its_settings(visit, reader):
    page = visit(FRONT, java_script_enabled=reader == "in print")
    if reader == "in print":
        page.emulate_media(media="print")
    figure = page.locator("figure.explore").first
    expect(figure.locator("img")).to_be_visible()
    expect(figure.locator("figcaption")).to_be_visible()
    expect(figure.locator("input").first).to_be_hidden()
    with_script = visit(FRONT).locator("figure.explore").first
    assert loaded_picture(with_script).endswith(figure.locator("img").get_attribute("src")[2:])


def test_sliders_work_from_the_file_system(browser):
    page = browser.new_page()
    page.goto((SITE / FRONT).as_uri())
    figure = page.locator("figure.explore").first
    pictures = set()
    for key in ("Home", "End"):
        figure.locator("input[type=range]").first.press(key)
        pictures.add(loaded_picture(figure))
    page.close()
    assert len(pictures) == 2


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_figure_is_dark_on_white_in_either_theme(visit, scheme):
    page = visit(FRONT, color_scheme=scheme)
    expect(page.locator("html")).to_have_attribute("data-theme", scheme)
    figure = page.locator("figure.picture").first
    loaded_picture(figure)
    shot = np.asarray(Image.open(BytesIO(figure.locator("img").screenshot())).convert("L"))
    assert np.median(shot) > 240
    assert shot[8:-8, 8:-8].min() < 50


def test_search_finds_the_notation_chapter(visit):
    page = visit(FRONT)
    page.keyboard.press("Control+k")
    page.locator("input[name=q]:visible").fill("coherence")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a[href*='2-notation']").first).to_be_visible()


def test_the_phone_menu_opens_and_leads_to_a_chapter(visit):
    page = visit(FRONT, **PHONE)
    link = page.locator(".bd-sidebar-primary a[href*='2-notation']")
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").tap()
    link.tap()
    expect(page.locator("article h1")).to_contain_text("Notation")


def test_a_solution_is_folded_with_its_cell(visit):
    solution = visit("book/2-notation.html").locator(".solution:has(.cell)").first
    expect(solution).to_have_class(re.compile("toggle-hidden"))
    folded = solution.bounding_box()["height"]
    solution.get_by_role("button").first.press("Enter")
    expect(solution.locator(".check").first).to_be_visible()
    assert solution.bounding_box()["height"] > folded


def test_the_reference_has_every_public_name():
    assert {f"ksvdlib.{name}" for name in kl.__all__} <= anchors(SITE / "book/reference.html")


def test_verification_has_a_row_for_each_result_of_the_paper():
    numbers = {
        "Example": ["3.1"],
        "Definition": ["3.1"],
        "Theorem": ["3.1", "3.3", "3.4", "4.1"],
        "Corollary": ["3.2"],
        "Remark": ["3.2", "3.3", "4.1"],
        "Lemma": ["A.1", "A.2", "A.3"],
    }
    rows = parsed(SITE / "book/verification.html").select("table.verification tbody tr")
    checked = {row.td.get_text(strip=True) for row in rows if row.select("a[href*='#check-']")}
    assert {f"{kind} {number}" for kind in numbers for number in numbers[kind]} <= checked


@pytest.mark.parametrize(
    ("name", "scheme"),
    [(name, "light") for name in PAGES] + [(name, "dark") for name in EVERY_STYLE],
)
def test_axe_finds_nothing_serious(visit, name, scheme):
    page = visit(f"{name}.html", color_scheme=scheme)
    unfold_solutions(page)
    # The inside of a formula is MathJax's, and is most of the page's elements.
    scope = {"include": ["article"], "exclude": ["mjx-math", "mjx-assistive-mml"]}
    options = {"resultTypes": ["violations"], "preload": False}
    report = Axe().run(page, context=scope, options=options).response
    serious = [
        (violation["id"], violation["nodes"][0]["html"][:200], len(violation["nodes"]))
        for violation in report["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert not serious


@pytest.mark.parametrize("name", PAGES)
def test_a_page_has_a_description_and_a_preview(name):
    page = parsed(SITE / f"{name}.html")
    assert len(page.select_one("meta[name=description]")["content"]) > 40
    picture = page.select_one("meta[property='og:image']")["content"]
    assert (SITE / picture[picture.index("_static") :]).is_file()


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_downloads_with_all_of_its_code(name):
    link = parsed(SITE / f"{name}.html").select_one("a.btn-download-notebook-button")["href"]
    download = nbformat.read((SITE / name).parent / link, as_version=4)
    nbformat.validate(download)
    original = jupytext.reads(source(name), "myst")
    code = [[c.source for c in n.cells if c.cell_type == "code"] for n in (download, original)]
    assert code[0] == code[1]


def test_the_index_lists_terms_and_results_beside_the_functions():
    index = (SITE / "genindex.html").read_text("utf-8")
    for entry in ("Gram matrix", "Theorem 3.1", "ksvd()"):
        assert entry in index
