import gc
from base64 import b64decode
from io import BytesIO

import ipywidgets as widgets
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from ksvdbook.notebook import explore, exploring, random_generator, show
from ksvdbook.notebook.controls import positions
from ksvdbook.notebook.frames import FRAMES_MIME
from ksvdbook.notebook.settings import BUILD_VARIABLE, SEED_VARIABLE


def swatch(red=0.0, blue=False):
    figure = Figure(figsize=(0.1, 0.1), facecolor=(red, 0, float(blue)))
    figure.set_label(f"red {red}, blue {blue}")
    return figure


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(exploring, "display", lambda output, **_: outputs.append(output))
    return outputs


@pytest.fixture
def site_build(monkeypatch):
    monkeypatch.setenv(BUILD_VARIABLE, "1")


def test_under_a_kernel_a_move_redraws(shown):
    slider = widgets.FloatSlider(0, max=1)
    explore(swatch, red=slider)
    control, picture, _ = shown[0].children
    slider.value = 0.5
    assert control is slider
    assert 'alt="red 0.5, blue False"' in picture.value


def test_a_failed_redraw_leaves_no_stale_picture(shown):
    slider = widgets.FloatSlider(0, max=2)
    explore(swatch, red=slider)
    with pytest.raises(ValueError, match="RGBA"):
        slider.value = 2
    assert shown[0].children[1].value == ""
    assert gc.isenabled()


def test_the_site_gets_every_combination_in_order(shown, site_build):
    explore(swatch, red=widgets.FloatSlider(0.2, max=0.4, step=0.2), blue=widgets.Checkbox(True))
    stored = shown[0][FRAMES_MIME]
    pictures = [Image.open(BytesIO(b64decode(frame["webp"]))) for frame in stored["frames"]]
    colours = [picture.getpixel((2, 2)) for picture in pictures]
    assert colours == [(red, 0, blue) for red in (0, 51, 102) for blue in (0, 255)]
    assert [control["default"] for control in stored["controls"]] == [1, 1]


@pytest.mark.parametrize(
    ("widget", "labels", "values", "default"),
    [
        (widgets.IntSlider(3, min=1, max=6, step=2), ("1", "3", "5"), [1, 3, 5], 1),
        (widgets.FloatSlider(0, min=-0.1, max=0.1), ("-0.10", "0.00", "0.10"), [-0.1, 0, 0.1], 1),
        (widgets.Dropdown(options={"a": 1, "b": 2}, value=2), ("a", "b"), [1, 2], 1),
        (widgets.SelectionSlider(options=[8, 16]), ("8", "16"), [8, 16], 0),
    ],
)
def test_positions(widget, labels, values, default):
    control, found = positions("name", widget)
    assert (control.labels, found, control.default) == (labels, values, default)
    assert widget.value == values[default]


@pytest.mark.parametrize(
    ("widget", "error", "cause"),
    [
        (widgets.IntSlider(max=1000), ValueError, "1001 combinations"),
        (widgets.FloatSlider(0.25, max=1), ValueError, "not one of its steps"),
        (widgets.FloatSlider(max=0.01, step=0.001), ValueError, "distinct labels"),
        (widgets.Text(), TypeError, "not Text"),
    ],
)
def test_a_control_that_the_site_cannot_store_is_refused(site_build, widget, error, cause):
    with pytest.raises(error, match=cause):
        explore(swatch, red=widget)


def test_the_site_refuses_a_figure_without_alt_text(site_build):
    with pytest.raises(ValueError, match="alt text"):
        show(Figure(figsize=(0.1, 0.1)))


def test_the_seed_and_the_stream_decide_the_draws(monkeypatch):
    draws = [random_generator().random(), random_generator().random(), random_generator(1).random()]
    monkeypatch.setenv(SEED_VARIABLE, "12345")
    assert draws[0] == draws[1]
    assert len(np.unique([*draws, random_generator().random()])) == 3
