"""The tables of docs/performance.md. Name sections to run only those: commands, api, lessons, apps."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil

import labkit as lk
from labkit import apps, boards, i16, onchip, paths
from labkit.apps.loading import load_app
from labkit.virtual.script import Step
from labkit.workflow.run import Run

LABKIT = [sys.executable, "-c", "from labkit.cli import main; main()"]
RUN_NOTEBOOK = "import sys, nbclient, nbformat; nbclient.execute(nbformat.read(sys.argv[1], 4))"


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def timed_process(command, folder):
    """Wall seconds, and the peak resident megabytes of the largest process, with the caches in `folder`."""
    caches = {"LABKIT_CACHE": f"{folder}/labkit", "NUMBA_CACHE_DIR": f"{folder}/numba"}
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=os.environ | caches, stdout=subprocess.DEVNULL)
    while True:
        try:
            peak = max([peak, *(each.memory_info().rss for each in (process, *process.children()))])
        except psutil.Error:
            pass
        try:
            assert process.wait(0.05) == 0, command
            return time.perf_counter() - began, peak / 1e6
        except psutil.TimeoutExpired:
            pass


def cold_and_warm(command):
    with tempfile.TemporaryDirectory() as folder:
        (cold, cold_peak), (warm, warm_peak) = (timed_process(command, folder) for _ in range(2))
    return f"{cold:.2f}", f"{warm:.2f}", f"{max(cold_peak, warm_peak):.0f}"


def commands():
    lines = [
        "--help", "budget --bus i2c --hz 400000 --bytes 1024", "export trig -o out", "run trig --seconds 2",
        "run trig --seconds 20", "run maze --board hallowing-m0 --seconds 2",
    ]  # fmt: skip
    every = {"`from labkit import onchip`": [sys.executable, "-c", "from labkit import onchip"]}
    every |= {f"`labkit {line}`": [*LABKIT, *line.split()] for line in lines}
    table(["Command", "Cold, s", "Warm, s", "MB"], ((name, *cold_and_warm(line)) for name, line in every.items()))


def api():
    @onchip
    def wave(x: i16) -> i16:
        t = (x * 50) >> 10
        return t - t * t * t // 6

    def milliseconds(job, count):
        xs = np.arange(count).astype(np.int16)
        job(xs[:1])
        began = time.perf_counter()
        job(xs)
        return f"{1000 * (time.perf_counter() - began):,.1f} ms for {count:,}"

    jobs = {"A chip function on an array": (wave, 1_000_000)}
    for board in boards.NAMES:
        jobs[f"`lk.measure` on `{board}`"] = (lambda xs, board=board: lk.measure(wave, xs, board=board), 65_536)
    rows = ((name, milliseconds(job, usual), milliseconds(job, 10 * usual)) for name, (job, usual) in jobs.items())
    table(["Call, once compiled", "Usual size", "Ten times that"], rows)


def lessons():
    notebooks = sorted(paths.NOTEBOOKS.glob("*.ipynb"))
    rows = ((path.stem, *cold_and_warm([sys.executable, "-c", RUN_NOTEBOOK, str(path)])) for path in notebooks)
    table(["Notebook", "Cold, s", "Warm, s", "MB"], rows)


def app_rates():
    def rate(app, board):
        try:
            run = Run(lk.export(load_app(app), board))
        except lk.LabkitError:
            return "does not fit"
        starts_play = [Step(400, button, 1) for button in ("fire", "turn_left", "turn_right")]
        starts_play += [Step(500, button, 0) for button in ("fire", "turn_right")]
        figures = run.play(starts_play if app == "shooter" else []).advance(3).figures
        assert figures.matches_model, (app, board)
        return "still" if figures.fps is None else f"{figures.fps:.{int(figures.fps < 10)}f}"

    rows = ((f"`{app}`", *(rate(app, board) for board in boards.NAMES)) for app in apps.BUNDLED)
    table(["App", *(f"`{board}`" for board in boards.NAMES)], rows)


SECTIONS = {"commands": commands, "api": api, "lessons": lessons, "apps": app_rates}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
