"""The shooter's sound effects. Each is a few notes, which fade, on one of the mixer's two voices."""

from enum import IntEnum
from typing import NamedTuple

from labkit.apps.mixer import Tone, Wave, phase_step
from labkit.compiler import Array, Record, onchip, u8

OWN, WORLD = range(2)  # the voices: what the player does, and what happens round about
MOST_NOTES = 4
VOLUMES = [170, 140, 110, 70, 0]  # of each note


class Effect(IntEnum):
    SHOT, LAUNCH, CLICK, PICKUP, FANFARE, DIRGE, DOOR, LOCKED, GROWL, SPIT, SQUEAL, PAIN, BOOM = range(13)


class Tune(NamedTuple):
    voice: int
    wave: Wave
    note_ms: int
    notes: list[int]  # in Hz. Noise is a table of 256 random levels


TUNES = {
    Effect.SHOT: Tune(OWN, Wave.NOISE, 40, [30, 20, 12, 8]),
    Effect.LAUNCH: Tune(OWN, Wave.NOISE, 70, [5, 8, 12, 18]),
    Effect.CLICK: Tune(OWN, Wave.SQUARE, 20, [1200]),
    Effect.PICKUP: Tune(OWN, Wave.SINE, 80, [660, 880, 1320]),
    Effect.FANFARE: Tune(OWN, Wave.SQUARE, 150, [523, 659, 784, 1047]),
    Effect.DIRGE: Tune(OWN, Wave.SQUARE, 250, [294, 262, 220, 147]),
    Effect.DOOR: Tune(WORLD, Wave.SQUARE, 120, [110, 123, 139, 147]),
    Effect.LOCKED: Tune(WORLD, Wave.SQUARE, 120, [98, 82]),
    Effect.GROWL: Tune(WORLD, Wave.SQUARE, 60, [87, 117, 78, 65]),
    Effect.SPIT: Tune(WORLD, Wave.SINE, 40, [1500, 1100, 800, 600]),
    Effect.SQUEAL: Tune(WORLD, Wave.SQUARE, 60, [440, 330, 247, 165]),
    Effect.PAIN: Tune(WORLD, Wave.SQUARE, 60, [196, 156]),
    Effect.BOOM: Tune(WORLD, Wave.NOISE, 150, [8, 5, 3, 2]),
}
# Each effect's notes for the mixer, and then silence.
STEPS = {
    effect: [phase_step(hz) for hz in tune.notes] + [0] * (MOST_NOTES + 1 - len(tune.notes))
    for effect, tune in TUNES.items()
}


class Channel(Record):
    tone: Tone
    effect: Effect
    note: u8  # the next
    left_ms: u8


@onchip(inline=False)
def play(channels: Array[Channel], effect: Effect) -> None:
    channel = channels[TUNES[effect].voice]
    channel.effect = effect
    channel.note = 0
    channel.left_ms = 0
    channel.tone.volume = 1  # sounding


@onchip
def advance_notes(channels: Array[Channel], ms: u8) -> None:
    for channel in channels:
        if channel.left_ms > ms:
            channel.left_ms -= ms
        elif channel.tone.volume != 0:
            channel.tone.step = STEPS[channel.effect][channel.note]
            channel.tone.volume = VOLUMES[channel.note] if channel.tone.step != 0 else 0
            channel.tone.wave = TUNES[channel.effect].wave
            channel.left_ms = TUNES[channel.effect].note_ms
            channel.note += 1
