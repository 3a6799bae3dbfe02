import io
import sys
import threading

import pytest

from labkit import progress


class Stream(io.StringIO):
    def __init__(self, terminal):
        super().__init__()
        self.isatty = lambda: terminal
        self.wanted, self.seen = "", threading.Event()

    def write(self, text):
        if self.wanted in text:
            self.seen.set()
        return super().write(text)


@pytest.fixture
def stderr(monkeypatch):
    def replace(terminal, quiet_seconds=0):
        monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
        monkeypatch.setattr(sys, "stderr", Stream(terminal))
        return sys.stderr

    return replace


def test_a_terminal_shows_the_latest_step_while_the_job_says_nothing_more(stderr, capsys):
    terminal = stderr(terminal=True)
    terminal.wanted = "Sawing  25%"
    with progress.shown():
        progress.report("Sawing", 0.25)
        assert terminal.seen.wait(30)
    assert terminal.getvalue().endswith(" \r")  # wiped
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(("terminal", "quiet_seconds"), [(False, 0), (True, 30)], ids=["a pipe", "a short job"])
def test_nothing_is_written_to_a_pipe_or_for_a_short_job(stderr, terminal, quiet_seconds):
    stream = stderr(terminal, quiet_seconds)
    with progress.shown():
        progress.report("Sawing")
    assert stream.getvalue() == ""


def test_a_listener_hears_in_place_of_the_terminal(stderr):
    terminal, heard = stderr(terminal=True), []
    with progress.listening(lambda *step: heard.append(step)), progress.shown():
        progress.report("Sawing", 0.5)
    assert (heard, terminal.getvalue()) == ([("Sawing", 0.5)], "")
