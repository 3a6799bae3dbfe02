import numpy as np
import pytest

import labkit as lk
from labkit.widgets import style
from tests.widgets.viewer import Viewer

XS = np.linspace(0, 1, 20)


def everything(ax, n):
    ax.imshow(np.eye(4) * n, extent=(0, 0.3, 0, 1), vmax=9, aspect="auto")
    ax.plot(XS, XS**n, label="power")
    ax.bar([0.5], [n / 9], 0.1)
    ax.scatter([0.8], [n / 9])
    ax.annotate(f"{n}", (0.5, 0.5), (0.7, n / 9), arrowprops={"arrowstyle": "->"})
    ax.set(xlim=(0, 1), ylim=(0, 1), title=f"n = {n}", xlabel="x")


def test_a_redrawn_plot_equals_a_fresh_one_without_drawing_its_axes_again(monkeypatch):
    kept, fresh = (lk.Plot(everything, n=lk.slider(n, 1, 9)) for n in (2, 7))
    before = repr(kept)
    monkeypatch.setattr(kept.figure, "draw", None)
    kept.named["n"].value = 7
    kept.refresh()
    assert before != repr(kept) == repr(fresh)
    assert kept.image().tobytes() == fresh.image().tobytes()


@pytest.mark.parametrize("rescale, top", [(False, 1), (True, 50)])
def test_limits_follow_the_data_only_on_request(rescale, top):
    plot = lk.Plot(lambda ax, n: ax.plot(XS, n * XS), n=(1, 50), rescale=rescale)
    plot.named["n"].value = 50
    plot.refresh()
    assert plot.axes[0].get_ylim()[1] == pytest.approx(top * 1.05)


def test_what_setup_drew_stays_and_keeps_its_colour():
    plot = lk.Plot(lambda ax: ax.plot(XS), setup=lambda ax: ax.plot(-XS))
    plot.refresh()
    assert [line.get_color() for line in plot.axes[0].lines] == [style.BLUE, style.VERMILION]


def test_a_drag_is_in_data_coordinates_and_stays_inside_the_axes_where_it_began():
    seen = []
    plot = lk.Plot(lambda left, right: right.set(xlim=(10, 20), ylim=(-1, 1)), grid=(1, 2), on_pointer=seen.append)
    x, y = plot.figure.transFigure.inverted().transform(plot.axes[1].transData.transform((12, 0.5)))
    Viewer(plot).ask(pointer=[["down", x, 1 - y], ["drag", 0, 0]])
    assert [(p.axes, round(p.x, 6), round(p.y, 6)) for p in seen] == [(1, 12, 0.5), (1, 10, 1)]


def test_the_checksum_ignores_a_last_bit_but_not_a_visible_change():
    exact, noisy, other = (repr(lk.Plot(lambda ax, k=k: ax.plot(XS, XS * k))) for k in (1, 1 + 1e-12, 1.02))
    assert exact == noisy != other


def test_a_row_has_one_still_picture_for_where_there_is_no_kernel():
    row = lk.Row(lk.Plot(everything, n=(1, 9), alt="Left."), lk.Still([[0]], "Right.", zoom=8))
    data, metadata = row._repr_mimebundle_()
    assert data["image/png"] and metadata["alt"] == "Left. Right."
    assert row.still().size == (680 + 12 + 8, 300)
