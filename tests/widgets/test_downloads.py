"""The views of a trace offer it as a VCD file."""

import pytest

import labkit as lk
from labkit.virtual.trace import vcd
from labkit.widgets.timing import Analyser, Timeline
from labkit.widgets.toolkit.download import Download
from labkit.workflow.run import Run


def click(view):
    """What the browser is sent for each of the view's downloads, by its name."""
    sent = {}
    for button in (control for control in view.controls if isinstance(control, Download)):
        button.send = lambda message, buffers=(), name=button.name: sent.update({name: (message, b"".join(buffers))})
        button.answer("a viewer")
    return sent


@pytest.mark.parametrize("board", ["uno", "atmega324a"])
def test_the_download_is_what_the_command_line_writes_for_the_same_firmware(board, tmp_path):
    firmware = lk.export(lk.apps.Shader(), board)
    trace, run = lk.trace(firmware, 0.03), Run(firmware)
    with vcd.dumping(run.virtual, tmp_path / "bus.vcd"):
        run.advance(trace.span[1] / 1e12 + 0.05)
    _, dump = click(Analyser(trace))[f"{board}.vcd"]
    changes, _, _ = dump.rpartition(b"#")  # the last line is only the time at which it ends
    assert len(changes) > 100_000 and (tmp_path / "bus.vcd").read_bytes().startswith(changes[:-200])


def test_a_timeline_offers_each_of_its_traces_and_refuses_one_that_is_too_long(monkeypatch):
    trace = lk.trace(lk.export(lk.apps.Shader(), "uno"), 0.03)
    monkeypatch.setattr(vcd, "LARGEST_IN_MEMORY", 1000)
    sent = click(Timeline({"first": trace, "second": trace}))
    assert list(sent) == ["uno-first.vcd", "uno-second.vcd"]
    assert all("Trace fewer seconds" in message["error"] and not dump for message, dump in sent.values())
