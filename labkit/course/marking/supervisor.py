"""Running a notebook's attempts in a process of their own, under limits on time and memory."""

import json
import multiprocessing
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from threading import Event
from typing import Any, NamedTuple

import psutil

from labkit.course.marking.attempts import Attempt
from labkit.course.marking.worker import Job, work
from labkit.errors import LabkitError

_POLL_SECONDS = 0.05
_WAITING_FACTOR = 6  # code that sleeps, or shares a busy computer, gets this many times its CPU seconds
_COMPILING_SECONDS = 300  # labkit's compilers are not charged to the student, but even they must end
_SILENCE = '["nothing", null]'
_STOPS_PER_ATTEMPT = 3
_NO_WORKER = "Marking cannot start on this computer. `labkit doctor` may say why."
# Windows cannot fork, and starts each worker afresh.
_processes: Any = multiprocessing.get_context(min(set(multiprocessing.get_all_start_methods()) - {"fork"}))


class Limits(NamedTuple):
    seconds: float = 10  # of CPU, for one statement or one check
    megabytes: int = 2000


class Outcome(NamedTuple):
    status: str
    lines: list[str]


class CannotStart(LabkitError):
    """A worker failed before any student's code ran."""


class _Stopped(Exception):
    def __init__(self, why: str, statement: int | None) -> None:
        self.why, self.statement = why, statement


def outcomes(job: Job, limits: Limits, cancelled: Event) -> Iterator[tuple[Attempt, Outcome]]:
    """One for each attempt. A worker that has to be stopped is replaced, and goes on without the culprit."""
    stops = Counter[Attempt]()
    while job.attempts and not cancelled.is_set():
        try:
            for outcome in _supervise(job, limits, cancelled):
                yield job.attempts.pop(0), outcome
        except _Stopped as stop:
            attempt = job.attempts[0]
            stops[attempt] += 1
            if stop.statement is not None:
                job.stopped[stop.statement] = stop.why
            if stop.statement is None or stops[attempt] == _STOPS_PER_ATTEMPT:
                yield job.attempts.pop(0), Outcome("stopped", [f"✗ {attempt.exercise} was stopped", stop.why])


def _supervise(job: Job, limits: Limits, cancelled: Event) -> Iterator[Outcome]:
    multiprocessing.set_forkserver_preload([f"{__package__}.preload"])
    ours, theirs = _processes.Pipe(duplex=False)
    process = _processes.Process(target=work, args=(job, theirs), daemon=True)
    try:
        process.start()
    except (EOFError, OSError):
        raise CannotStart(_NO_WORKER) from None
    theirs.close()
    statement, clock = None, None  # the limits apply from the first of the student's statements
    try:
        while job.attempts and not cancelled.is_set():
            kind, value = json.loads(ours.recv_bytes() if ours.poll(_POLL_SECONDS) else _SILENCE)
            if kind in ("running", "result"):
                statement, clock = value if kind == "running" else None, _Clock(process.pid)
                if kind == "result":
                    yield Outcome(*value)
            elif clock:
                if kind == "compiling":
                    clock.hold(value)
                if why := clock.excess(limits):
                    raise _Stopped(why, statement)
    except (EOFError, OSError):
        if not clock:
            raise CannotStart(_NO_WORKER) from None
        raise _Stopped("It ended the Python process.", statement) from None
    finally:
        for member in _family(process.pid) if process.is_alive() else []:
            with suppress(psutil.Error):
                member.kill()
        process.join()
        ours.close()


class _Usage(NamedTuple):
    wall: float
    cpu: float


def _family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def _usage(pid: int) -> _Usage:
    """The CPU time is the worker's alone. The programs that it starts count as waiting."""
    with suppress(psutil.Error):
        times = psutil.Process(pid).cpu_times()
        return _Usage(time.monotonic(), times.user + times.system)
    return _Usage(time.monotonic(), 0)


def _memory(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


class _Clock:
    """What one statement or one check has used, without the time and the processes of labkit's compilers."""

    def __init__(self, pid: int) -> None:
        self._pid, self._began = pid, _usage(pid)
        self._held: _Usage | None = None

    def hold(self, compiling: bool) -> None:
        now, began, held = _usage(self._pid), self._began, self._held
        if held:
            self._began = began._replace(wall=began.wall + now.wall - held.wall, cpu=began.cpu + now.cpu - held.cpu)
        self._held = now if compiling else None

    def excess(self, limits: Limits) -> str:
        now, grace = _usage(self._pid), _COMPILING_SECONDS if self._held else 0
        family = _family(self._pid)
        if _memory(family[:1] if self._held else family) > limits.megabytes * 10**6:
            return f"It passed the memory limit of {limits.megabytes:,} MB."
        working, waiting = now.cpu - self._began.cpu, now.wall - self._began.wall
        if working > limits.seconds + grace or waiting > limits.seconds * _WAITING_FACTOR + grace:
            return f"It passed the time limit of {limits.seconds:g} s."
        return ""
