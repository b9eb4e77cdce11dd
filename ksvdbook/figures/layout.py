"""Matplotlib's constrained layout, made quicker on logarithmic axes."""

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import NullLocator


class QuickLayout(ConstrainedLayoutEngine):
    """Lay out without unlabelled minor ticks, which take no room and much of the time."""

    def execute(self, fig: Figure) -> None:
        every_axis = [axis for axes in fig.axes for axis in (axes.xaxis, axes.yaxis)]
        aside = {axis: axis.get_minor_locator() for axis in every_axis if _bare_minor_ticks(axis)}
        try:
            for axis in aside:
                axis.set_minor_locator(NullLocator())
            super().execute(fig)
        finally:
            for axis, locator in aside.items():
                axis.set_minor_locator(locator)


def _bare_minor_ticks(axis: Axis) -> bool:
    places = list(axis.get_minorticklocs())
    return bool(places) and not any(axis.get_minor_formatter().format_ticks(places))
