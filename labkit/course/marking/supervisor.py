"""Running a notebook's attempts in a process of their own, under limits on time and memory."""

import json
import multiprocessing
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import psutil

from labkit.course.marking.attempts import Attempt
from labkit.course.marking.statements import Statement
from labkit.errors import LabkitError

_POLL_SECONDS = 0.05
_WAITING_FACTOR = 6  # code that sleeps, or shares a busy computer, gets this many times its CPU seconds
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


@dataclass
class Job:
    statements: list[Statement]
    attempts: list[Attempt]  # still to be tried
    lesson: str
    private: Path | None
    seed: int
    folder: Path
    stopped: dict[int, str] = field(default_factory=dict)  # statements that are not run again, and why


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


def _work(job: Job, pipe: Any) -> None:
    from labkit.course.marking.worker import work

    work(job, pipe)


def _supervise(job: Job, limits: Limits, cancelled: Event) -> Iterator[Outcome]:
    multiprocessing.set_forkserver_preload([f"{__package__}.preload"])
    ours, theirs = _processes.Pipe(duplex=False)
    process = _processes.Process(target=_work, args=(job, theirs), daemon=True)
    try:
        process.start()
    except (EOFError, OSError):
        raise CannotStart(_NO_WORKER) from None
    theirs.close()
    statement, began = None, None  # the limits apply from the first of the student's statements
    try:
        while job.attempts and not cancelled.is_set():
            if ours.poll(_POLL_SECONDS):
                kind, value = json.loads(ours.recv_bytes())
                statement, began = value if kind == "running" else None, _usage(process.pid)
                if kind == "result":
                    yield Outcome(*value)
            elif began and (why := _excess(began, _usage(process.pid), limits)):
                raise _Stopped(why, statement)
    except (EOFError, OSError):
        if not began:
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
    memory: int


def _family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def _usage(pid: int) -> _Usage:
    cpu, memory = 0.0, 0
    for member in _family(pid):
        with suppress(psutil.Error):
            cpu, memory = cpu + sum(member.cpu_times()[:4]), memory + member.memory_info().rss
    return _Usage(time.monotonic(), cpu, memory)


def _excess(began: _Usage, now: _Usage, limits: Limits) -> str:
    if now.memory > limits.megabytes * 10**6:
        return f"It passed the memory limit of {limits.megabytes:,} MB."
    if now.cpu - began.cpu > limits.seconds or now.wall - began.wall > limits.seconds * _WAITING_FACTOR:
        return f"It passed the time limit of {limits.seconds:g} s."
    return ""
