from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from ksvdbook.figures import style
from ksvdbook.notebook.frames import render


def curve(top):
    figure, axes = style.canvas("a curve", height=2)
    axes.loglog([2, top], [top, 2])
    axes.set_title(rf"$\phi = {top}$")
    return figure


def pixels(frame):
    return np.asarray(Image.open(BytesIO(b64decode(frame.webp))))


# Only the short axis has labels on its minor ticks.
@pytest.mark.parametrize("top", [1e4, 7])
def test_a_frame_is_what_plain_matplotlib_draws_whatever_came_before(top):
    plain = curve(top)
    plain.set_layout_engine("constrained")
    canvas = FigureCanvasAgg(plain)
    canvas.draw()
    render(curve(50))
    assert np.array_equal(pixels(render(curve(top))), np.asarray(canvas.buffer_rgba())[..., :3])


def test_threads_do_not_draw_on_each_other():
    tops = [7, 50, 300, 1e4]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(render, [curve(top) for top in tops]))
    assert together == [render(curve(top)) for top in tops]
