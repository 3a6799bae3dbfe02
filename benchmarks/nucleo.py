"""The virtual NUCLEO-C562RE: how busy each kind of transfer keeps the wire, and how fast the board is simulated."""

import time

import numpy as np

import labkit as lk
from labkit.virtual import events
from labkit.workflow.run import Run

SECONDS = 2
WIRE = (events.I2C_START, events.I2C_BYTE, events.I2C_STOP)

print(f"{'app':8}{'transfer':11}{'frames/s':>9}{'wire busy':>11}{'core busy':>11}{'x real time':>13}")
for app, transfer in [("Shader", "polled"), ("Shader", "interrupt"), ("Shader", "dma"), ("Cube", "dma")]:
    board = Run(lk.export(getattr(lk.apps, app)(), "nucleo-c562re", transfer=transfer)).advance(0.3).virtual
    logs: list[np.ndarray] = []
    board.listeners.append(logs.append)
    start, busy, began = board.machine.time, board.machine.busy_cycles, time.process_time()
    frames = sum(1 for _ in board.frames(start + SECONDS * events.SECOND, finish=False))
    speed = SECONDS / (time.process_time() - began)
    log = np.concatenate(logs)
    wire = log["length"][np.isin(log["kind"], WIRE)].sum() / (SECONDS * events.SECOND)
    core = (board.machine.busy_cycles - busy) / (SECONDS * board.board.cpu_hz)
    print(f"{app.lower():8}{transfer:11}{frames / SECONDS:9.1f}{wire:11.1%}{core:11.1%}{speed:13.2f}")
