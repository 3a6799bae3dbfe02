"""The shooter's sound effects. Each is a few notes, which fade, on one of the mixer's two voices."""

import numpy as np

from labkit.apps.mixer import NOISE, SINE, SQUARE, Tone, phase_step
from labkit.compiler import Array, Record, onchip, u8

OWN, WORLD = range(2)  # the voices: what the player does, and what happens round about
# The voice, the wave, the milliseconds of each note, and the notes in Hz. Noise is a table of 256 random levels.
EFFECTS = {
    "shot": (OWN, NOISE, 40, [30, 20, 12, 8]),
    "launch": (OWN, NOISE, 70, [5, 8, 12, 18]),
    "click": (OWN, SQUARE, 20, [1200]),
    "pickup": (OWN, SINE, 80, [660, 880, 1320]),
    "fanfare": (OWN, SQUARE, 150, [523, 659, 784, 1047]),
    "dirge": (OWN, SQUARE, 250, [294, 262, 220, 147]),
    "door": (WORLD, SQUARE, 120, [110, 123, 139, 147]),
    "locked": (WORLD, SQUARE, 120, [98, 82]),
    "growl": (WORLD, SQUARE, 60, [87, 117, 78, 65]),
    "spit": (WORLD, SINE, 40, [1500, 1100, 800, 600]),
    "squeal": (WORLD, SQUARE, 60, [440, 330, 247, 165]),
    "pain": (WORLD, SQUARE, 60, [196, 156]),
    "boom": (WORLD, NOISE, 150, [8, 5, 3, 2]),
}
SHOT, LAUNCH, CLICK, PICKUP, FANFARE, DIRGE, DOOR, LOCKED, GROWL, SPIT, SQUEAL, PAIN, BOOM = range(len(EFFECTS))
MOST_NOTES = 4
VOICES, WAVE_OF, NOTE_MS = (np.array([row[part] for row in EFFECTS.values()], np.uint8) for part in range(3))
STEPS = np.array([[*map(phase_step, notes), *[0] * (MOST_NOTES + 1 - len(notes))] for *_, notes in EFFECTS.values()])
STEPS = STEPS.astype(np.uint16)
VOLUMES = np.array([170, 140, 110, 70, 0], np.uint8)


class Channel(Record):
    tone: Tone
    effect: u8
    note: u8  # the next
    left_ms: u8


@onchip(inline=False)
def play(channels: Array[Channel], effect: u8) -> None:
    channel = channels[VOICES[effect]]
    channel.effect = effect
    channel.note = 0
    channel.left_ms = 0
    channel.tone.volume = 1  # sounding


@onchip
def advance_notes(channels: Array[Channel], ms: u8) -> None:
    for voice in range(u8(len(channels))):
        channel = channels[voice]
        if channel.left_ms > ms:
            channel.left_ms -= ms
        elif channel.tone.volume != 0:
            channel.tone.step = STEPS[channel.effect, channel.note]
            channel.tone.volume = VOLUMES[channel.note] if channel.tone.step != 0 else 0
            channel.tone.wave = WAVE_OF[channel.effect]
            channel.left_ms = NOTE_MS[channel.effect]
            channel.note += 1
