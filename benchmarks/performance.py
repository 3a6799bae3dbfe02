"""The tables of docs/performance.md. Name sections to run only those: apps, commands, api, lessons."""

import os
import pty
import select
import sys
import tempfile
import termios
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

import labkit as lk
from labkit import apps, boards, i16, onchip, paths, u8, u16
from labkit.virtual.script import Step
from labkit.workflow.loading import load_app
from labkit.workflow.run import Run

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.course.classroom import LESSON, submission

RUN_NOTEBOOK = "import sys, nbclient, nbformat; nbclient.execute(nbformat.read(sys.argv[1], 4))"
# A command, and what is added to it for a job ten times the size.
COMMANDS = {
    "--help": "",
    "budget --bus i2c --hz 400000 --bytes 1024": "--bytes 10240",
    "init lessons": "",
    "restore 01 lessons": "",
    "lab lessons --no-browser --port 0": "",
    "html pages": "",
    "boards": "",
    "doctor": "",
    "export trig -o out": "",
    "flash maze --board hallowing-m0 --drive drive": "",
    "run trig --seconds 2": "--seconds 20",
    "run out/firmware.hex --seconds 2": "--seconds 20",
    "run shooter --board atmega324a --seconds 2 --profile --wav sound.wav": "--seconds 20",
    "run maze --seconds 2 --vcd bus.vcd": "--seconds 20",
    "run cube --board nucleo-c562re --seconds 1": "--seconds 10",
    "render gallery -o out.png": "--size 2530x2530",
    "render gallery -o out.gif --size 400x400 --frames 10": "--frames 100",
    "grade 2-students -o marks.csv --force": "20-students",
}


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


class Timed(NamedTuple):
    seconds: float
    megabytes: float  # at the peak of the largest process
    silence: float  # the longest time in which nothing reached the terminal


def timed(arguments, folder, caches, until=None):
    """Run Python on a terminal, to its end or until it has printed `until`."""
    places = {"LABKIT_CACHE": f"{caches}/labkit", "PYTHONDONTWRITEBYTECODE": ""}
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    heard, peak, printed, polls = [time.perf_counter()], 0, b"", count()
    process = psutil.Popen(
        [sys.executable, *arguments], cwd=folder, env=os.environ | places, stdout=terminal, stderr=terminal
    )
    while process.poll() is None and not (until and until in printed):
        with suppress(psutil.Error):
            others = process.children(recursive=True) if next(polls) % 10 == 0 else []  # slow to find
            peak = max([peak, *(each.memory_info().rss for each in (process, *others))])
        if select.select([screen], [], [], 0.02)[0]:
            printed += os.read(screen, 1 << 16)
            heard.append(time.perf_counter())
    heard.append(time.perf_counter())
    if process.poll() is None:
        psutil.wait_procs(process.children(), 60)
        process.kill()
    else:
        assert process.returncode == 0, (arguments, printed[-2000:])
    os.close(screen)
    os.close(terminal)
    return Timed(heard[-1] - heard[0], peak / 1e6, max(np.diff(heard)))


def commands():
    def row(line, larger):
        def run(words):
            (folder / "drive/LABKIT.UF2").unlink(missing_ok=True)
            return timed(["-m", "labkit", *words], folder, caches, b"/lab?token=" if words[0] == "lab" else None)

        words = line.split()
        caches = folder / "caches" / words[0]  # a command's later rows find its virtual board or renderer compiled
        is_cold = not caches.exists()
        runs = [run(words), run(words)]
        if larger:
            runs.append(run([*words, *larger.split()] if larger[0] == "-" else [words[0], larger, *words[2:]]))
        tenfold = f"{runs[2].seconds:.2f} (`{larger}`)" if larger else ""
        worst = f"{max(each.megabytes for each in runs):.0f}", f"{max(each.silence for each in runs):.1f}"
        return f"`{line}`", f"{runs[0].seconds:.2f}" * is_cold, f"{runs[1].seconds:.2f}", tenfold, *worst

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "drive").mkdir()
        (folder / "drive/INFO_UF2.TXT").write_text("Model: HalloWing M0\n")
        for size in (2, 20):
            for number in [number for number in range(3, 25) if number % 10 != 2][:size]:  # none that hogs memory
                (student := folder / f"{size}-students" / str(number)).mkdir(parents=True)
                (student / LESSON.name).write_bytes(submission(number)[0])
        header = ["`labkit`", "Cold, s", "Warm, s", "Ten times the job, s", "MB", "Longest silence, s"]
        table(header, (row(*job) for job in COMMANDS.items()))
        print(f"\n`from labkit import onchip`: {timed(['-c', 'from labkit import onchip'], folder, folder)[0]:.2f} s")


def milliseconds(job, *arguments):
    began = time.perf_counter()
    job(*arguments)
    return f"{1000 * (time.perf_counter() - began):,.1f} ms"


def api():
    @onchip
    def wave(x: i16) -> i16:
        t = (x * 50) >> 10
        return t - t * t * t // 6

    xs = np.arange(10_000_000, dtype=np.int32).astype(np.int16)
    trig = lk.export(lk.apps.TrigPlot(), "uno")
    jobs = {
        "A chip function on an array": (lambda size: wave(xs[:size]), 1_000_000, "values"),
        "A chip function in a Python loop": (lambda size: [wave(1) for _ in range(size)], 1000, "calls"),
        **{
            f"`lk.measure` on `{name}`": (lambda size, at=name: lk.measure(wave, xs[:size], board=at), 65_536, "values")
            for name in boards.NAMES
        },
        "`lk.deploy(trig).advance`": (lambda size: lk.deploy(trig).advance(size), 2, "s"),
        "`lk.trace(trig)`": (lambda size: lk.trace(trig, size), 1, "s"),
        "`lk.profile(trig)`": (lambda size: lk.profile(trig, size), 1, "s"),
    }

    def row(name, job, usual, unit):
        job(1)
        return name, *(f"{milliseconds(job, size)} for {size:,} {unit}" for size in (usual, 10 * usual))

    table(["Call, once compiled", "Usual size", "Ten times that"], (row(name, *job) for name, job in jobs.items()))
    edits()


def edits():
    def shade(version):
        @onchip
        def shade(x: i16, y: i16, time: u16) -> u8:
            return u8(x * version + y) + u8(time)

        return shade

    jobs = {
        "call it": lambda version: shade(version)(1, 2, 3),
        "measure it": lambda version: lk.measure(shade(version), 1, 2, 3),
        "export its app": lambda version: lk.export(lk.apps.Shader(shade(version))),
        "export and deploy its app": lambda version: lk.deploy(lk.export(lk.apps.Shader(shade(version)))),
    }
    versions = count(3)

    def row(name, job):
        job(next(versions))
        return f"Edit a chip function and {name}", milliseconds(job, next(versions))

    table(["On `uno`", "Takes"], (row(*job) for job in jobs.items()))


def lessons():
    def row(path):
        with tempfile.TemporaryDirectory() as folder:
            cold, warm = (timed(["-c", RUN_NOTEBOOK, path], folder, folder) for _ in range(2))
        return path.stem, f"{cold.seconds:.1f}", f"{warm.seconds:.1f}", f"{max(cold.megabytes, warm.megabytes):.0f}"

    table(["Notebook", "Cold, s", "Warm, s", "MB"], map(row, sorted(paths.NOTEBOOKS.glob("*.ipynb"))))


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
        fps = "still" if figures.fps is None else f"{figures.fps:.{int(figures.fps < 10)}f}"
        return f"{fps} ({figures.speed:.1f}x)"

    rows = ((f"`{app}`", *(rate(app, board) for board in boards.NAMES)) for app in apps.BUNDLED)
    table(["App", *(f"`{board}`" for board in boards.NAMES)], rows)


SECTIONS = {"apps": app_rates, "commands": commands, "api": api, "lessons": lessons}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["LABKIT_CACHE"]:  # so that every edit is a new one
        for section in sys.argv[1:] or SECTIONS:
            SECTIONS[section]()
