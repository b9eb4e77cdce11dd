"""A Matplotlib figure as a small picture with alt text."""

from base64 import b64encode
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from io import BytesIO
from threading import Lock

from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from PIL import Image

FRAMES_MIME = "application/vnd.ksvdbook.frames+json"
PIXELS_PER_CSS_PIXEL = 1.5

# A renderer remembers the text that it has measured and the formulas that it has parsed, so
# figures of one size share one. A kernel may answer a control while another thread runs a cell.
_renderer_of_size = lru_cache(maxsize=4)(RendererAgg)
_drawing = Lock()


@dataclass(frozen=True)
class Frame:
    """A WebP picture in base64, with its size on the page."""

    webp: str
    alt: str
    width: int
    height: int

    def html(self, source: str | None = None) -> str:
        """Return an image tag that loads `source`, or that carries the picture itself."""
        return (
            f'<img src="{escape(source or "data:image/webp;base64," + self.webp)}" '
            f'alt="{escape(self.alt)}" width="{self.width}" height="{self.height}" '
            f'loading="lazy" style="max-width:100%;height:auto">'
        )


def render(figure: Figure) -> Frame:
    """Draw `figure`. Its label is the alt text."""
    if not isinstance(figure, Figure):
        raise TypeError(f"expected a Matplotlib Figure, not {type(figure).__name__}")
    canvas = _SharingCanvas(figure)
    with _drawing:
        canvas.draw()
        pixels = bytes(canvas.buffer_rgba())
    # Whatever draws this figure next does so without the lock.
    FigureCanvasAgg(figure)
    picture = Image.frombytes("RGB", canvas.get_width_height(), pixels, "raw", "RGBX")
    encoded = BytesIO()
    # Lossless keeps thin lines and text sharp; the low effort keeps a redraw quick.
    picture.save(encoded, "webp", lossless=True, method=1, quality=0)
    width, height = (round(side / PIXELS_PER_CSS_PIXEL) for side in picture.size)
    return Frame(b64encode(encoded.getvalue()).decode(), str(figure.get_label()), width, height)


class _SharingCanvas(FigureCanvasAgg):
    def get_renderer(self) -> RendererAgg:
        return _renderer_of_size(*self.get_width_height(), self.figure.dpi)
