"""`explore`: one figure function and its controls, live under a kernel and stored for the site."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import product
from math import prod

import ipywidgets as widgets
from IPython.display import display
from matplotlib.figure import Figure

from ksvdbook.notebook.controls import Control, positions
from ksvdbook.notebook.frames import FRAMES_MIME, Frame, render
from ksvdbook.notebook.settings import building_site

MOST_FRAMES = 200


def explore(draw: Callable[..., Figure], /, **controls: widgets.Widget) -> None:
    """Show ``draw(**values)`` under ipywidgets `controls`, one for each keyword of `draw`.

    Under a kernel the controls are live. In the site's build `draw` runs once for every
    combination of positions, at most 200, and native inputs switch between the pictures.

    Parameters
    ----------
    draw
        Returns a Matplotlib figure whose label (``figure.set_label``) is its alt text.
    **controls
        Each an ``IntSlider``, ``FloatSlider``, ``SelectionSlider``, ``Dropdown`` or ``Checkbox``.
    """
    if building_site():
        _display_every_frame(draw, controls)
    else:
        _display_live(draw, controls)


def show(figure: Figure) -> None:
    """Show a figure that has no controls, with its label as alt text."""
    _display_frames([], [render(figure)])


def _display_live(draw: Callable[..., Figure], controls: dict[str, widgets.Widget]) -> None:
    def current_picture() -> str:
        return render(draw(**{name: widget.value for name, widget in controls.items()})).html()

    picture, errors = widgets.HTML(current_picture()), widgets.Output()

    @_collector_paused()
    def redraw(_: object) -> None:
        errors.clear_output()
        try:
            picture.value = current_picture()
        except Exception:
            # The old picture must not pass for the answer at the new position.
            picture.value = ""
            with errors:
                raise

    for name, widget in controls.items():
        widget.description = widget.description or name
        widget.style.description_width = "initial"
        widget.layout.width, widget.layout.max_width = "32em", "98%"
        widget.observe(redraw, "value")
    display(widgets.VBox([*controls.values(), picture, errors]))


def _display_every_frame(draw: Callable[..., Figure], controls: dict[str, widgets.Widget]) -> None:
    described = [positions(name, widget) for name, widget in controls.items()]
    count = prod(len(values) for _, values in described)
    if count > MOST_FRAMES:
        raise ValueError(
            f"these controls have {count} combinations, and the site stores at most "
            f"{MOST_FRAMES} for a figure; take larger steps"
        )
    frames = []
    for point in product(*(values for _, values in described)):
        with _collector_paused():
            frames.append(render(draw(**dict(zip(controls, point, strict=True)))))
    _display_frames([control for control, _ in described], frames)


def _display_frames(controls: list[Control], frames: list[Frame]) -> None:
    bundle: dict[str, object] = {"text/plain": frames[0].alt}
    if building_site():
        if not all(frame.alt for frame in frames):
            raise ValueError("a figure on the site needs alt text; give it with figure.set_label")
        bundle[FRAMES_MIME] = {
            "controls": [asdict(control) for control in controls],
            "frames": [asdict(frame) for frame in frames],
        }
    else:
        bundle["text/html"] = frames[0].html()
    display(bundle, raw=True)


@contextmanager
def _collector_paused() -> Iterator[None]:
    # A figure is thousands of objects in cycles. If they survive a collection while it is drawn,
    # only a full one frees them, and that takes as long as the drawing.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
