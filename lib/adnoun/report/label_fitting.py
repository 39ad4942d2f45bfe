"""Making a chart's labels fit, by measuring them in the font that draws them."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

_EDGE_INCHES = 0.05
# Shrinking is the last resort, for a label that no margin can hold.
_SHRINK, _MOST_SHRINKS = 0.93, 20
# An SVG file's viewer chooses the font. DejaVu Sans and Verdana are about a sixth wider than Arial.
_WIDER_FONT = 1.25


def fit_labels(figure: Figure) -> None:
    """Widen the side margins, and then shrink any text that still leaves the figure."""
    renderer = RendererAgg(1, 1, figure.dpi)
    with without_glyph_warnings():
        _widen_margins(figure, renderer)
        page = figure.bbox.padded(0.5)
        groups = [(legend, legend.get_texts()) for legend in figure.legends]
        for artist, texts in [*groups, *((text, [text]) for text in _labels(figure))]:
            for _ in range(_MOST_SHRINKS):
                box = artist.get_window_extent(renderer)
                if page.contains(box.x0, box.y0) and page.contains(box.x1, box.y1):
                    break
                for text in texts:
                    text.set_fontsize(float(text.get_fontsize()) * _SHRINK)


def box_for_any_font(figure: Figure) -> Bbox:
    """The part of a figure to save, in inches, with room for each text to be drawn in a wider font."""
    renderer = RendererAgg(1, 1, figure.dpi)
    with without_glyph_warnings():
        boxes = [figure.get_tightbbox(renderer)]
        for text in [*_labels(figure), *(text for legend in figure.legends for text in legend.get_texts())]:
            box = text.get_window_extent(renderer).transformed(figure.dpi_scale_trans.inverted())
            if text.get_rotation():
                boxes.append(box.expanded(1, _WIDER_FONT))
            else:
                towards = {"left": 1, "center": 0, "right": -1}[text.get_horizontalalignment()]
                shift = towards * box.width * (_WIDER_FONT - 1) / 2
                boxes.append(box.expanded(_WIDER_FONT, 1).translated(shift, 0))
    return Bbox.union(boxes).padded(0.1)


def text_widths(texts: Sequence[str], points: float) -> list[float]:
    """In inches, in the current font at this size."""
    font = FontProperties(size=points)
    with without_glyph_warnings():
        return [text_to_path.get_text_width_height_descent(text, font, False)[0] / 72 for text in texts]


def _widen_margins(figure: Figure, renderer: RendererBase) -> None:
    axes = figure.axes[0]
    if not axes.axison:
        return
    edge, width = _EDGE_INCHES * figure.dpi, figure.bbox.width
    for _ in range(2):  # the ticks move with the margins
        sides = (axis.get_tightbbox(renderer, for_layout_only=True) for axis in (axes.xaxis, axes.yaxis))
        labelled, place = Bbox.union([axes.bbox, *filter(None, sides)]), axes.get_position()
        left, right = max(0, edge - labelled.x0) / width, max(0, labelled.x1 + edge - width) / width
        if not (left or right):
            return
        left = min(left, place.width - right - 0.1)
        axes.set_position((place.x0 + left, place.y0, place.width - left - right, place.height))


def _labels(figure: Figure) -> Iterator[Text]:
    """Every text that is drawn, other than a legend's."""
    for axes in figure.axes:
        texts = list(axes.texts)
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            low, high = sorted(axis.get_view_interval())
            ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
            texts += [axis.label, *(label for place, label in ticks if low <= place <= high)]
        yield from (text for text in texts if text.get_visible() and text.get_text())


@contextmanager
def without_glyph_warnings() -> Iterator[None]:
    """Silence Matplotlib's warning that its font lacks a letter. Drawing a PDF or PNG still gives it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield
