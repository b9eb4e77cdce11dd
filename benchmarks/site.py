"""The built site in Chromium: the size of each page, and how soon a control shows its frame."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.tables import duration, print_table, verdict
from tests.site.chromium import launch
from tests.site.pages import PAGES, ROOT, SITE
from tests.site.server import serving

MOST_BYTES, MOST_SECONDS = 1.5e6, 0.05
OWN_STATIC = {path.name for path in (ROOT / "book/_static").iterdir()}
# From reaching a control to moving it. The page fetches frames ahead in this time.
REACTION_MILLISECONDS = 200
# For lazy pictures to arrive, and for the theme, which measures the page 300 ms after a change.
SETTLING_MILLISECONDS = 400
FETCHED = """() => ["navigation", "resource"]
  .flatMap((kind) => performance.getEntriesByType(kind))
  .map((entry) => [new URL(entry.name).pathname, entry.decodedBodySize])"""
# A task queued from an animation frame runs once that frame is painted.
STOPWATCH = """(figure) => {
  const image = figure.querySelector("img");
  let key;
  for (const kind of ["keydown", "keyup"]) figure.addEventListener(kind, (event) => (key = event));
  figure.addEventListener("input", () => {
    const start = key.timeStamp;
    figure.seconds = image.decode()
      .then(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))))
      .then(() => (performance.now() - start) / 1000);
  });
}"""
READ_STOPWATCH = "(figure) => { const {seconds} = figure; delete figure.seconds; return seconds }"


def report() -> None:
    first_load: dict[str, float] = {}
    every_figure: dict[str, float] = {}
    moves: dict[str, list[float]] = {}
    with serving(SITE) as address, sync_playwright() as playwright:
        browser = launch(playwright)
        for name in PAGES:
            stem = Path(name).name
            with browser.new_page() as page:  # Each has a cache of its own.
                page.goto(f"{address}{name}.html", timeout=0)
                page.evaluate("async () => { await window.MathJax?.startup?.promise }")
                page.wait_for_timeout(SETTLING_MILLISECONDS)
                first_load[stem] = _own_bytes(page)
                _show_every_figure(page)
                every_figure[stem] = _own_bytes(page)
                for number, figure in enumerate(page.locator("figure.explore").all(), start=1):
                    moves[f"{stem}, widget {number}"] = list(_move_each_control(figure))
    headers = ["median", "worst", "the worst is", "target", "result"]
    print_table(
        f"Size of {len(PAGES)} pages, uncompressed, beyond the theme and MathJax",
        ["", *headers],
        [_size_row("first load", first_load), _size_row("read to the end", every_figure)],
    )
    times = [(seconds, widget) for widget, own in moves.items() for seconds in own]
    (worst, widget), middle = max(times), median(seconds for seconds, _ in times)
    row = [len(moves), len(times), duration(middle), duration(worst), widget]
    print_table(
        "From a key press to the new frame painted",
        ["widgets", "moves", *headers],
        [[*row, duration(MOST_SECONDS), verdict(worst < MOST_SECONDS)]],
    )


def _size_row(label: str, sizes: dict[str, float]) -> list[str]:
    largest = max(sizes, key=sizes.__getitem__)
    middle, worst, target = (
        f"{size / 1e6:.2f} MB" for size in (median(sizes.values()), sizes[largest], MOST_BYTES)
    )
    return [label, middle, worst, largest, target, verdict(sizes[largest] < MOST_BYTES)]


def _own_bytes(page: Page) -> float:
    files = {Path(path): size for path, size in page.evaluate(FETCHED) if size}
    return sum(files[f] for f in files if "_static" not in f.parts or f.name in OWN_STATIC)


def _show_every_figure(page: Page) -> None:
    page.add_style_tag(
        content="* { transition: none !important; scroll-behavior: auto !important }"
    )
    page.evaluate("""async () => {
      document.querySelectorAll(".toggle-hidden > .admonition-title").forEach((t) => t.click());
      const images = [...document.querySelectorAll("article img")];
      await Promise.all(images.map((image) => ((image.loading = "eager"), image.decode())));
    }""")
    page.wait_for_timeout(SETTLING_MILLISECONDS)


def _move_each_control(figure: Locator) -> Iterator[float]:
    """Step each control and send it to both ends, and time each press that moves it."""
    figure.evaluate(STOPWATCH)
    figure.scroll_into_view_if_needed()
    for control in figure.locator("input, select").all():
        is_checkbox = control.get_attribute("type") == "checkbox"
        control.focus()
        figure.page.wait_for_timeout(REACTION_MILLISECONDS)
        for key in ["Space"] if is_checkbox else ["ArrowUp", "Home", "End"]:
            figure.page.keyboard.press(key)
            if seconds := figure.evaluate(READ_STOPWATCH):
                yield seconds
