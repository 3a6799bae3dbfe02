import wave

import numpy as np
import pytest

import labkit as lk
from labkit import Inputs, Record, Strip, onchip, u8
from labkit.apps.mixer import Mixer, Wave, mix, next_sample, phase_step
from labkit.apps.sound import Sound
from labkit.errors import LabkitError
from labkit.virtual.speaker import RATE, Speaker
from labkit.workflow.run import Run

LOW, HIGH = phase_step(440), phase_step(1000)


class State(Record):
    volume: u8


@onchip
def update(state: State, inputs: Inputs) -> None:
    state.volume = 0 if inputs.fire else 120


@onchip
def draw(state: State, strip: Strip) -> None:
    strip.pixels[0] = 1


@onchip
def exchange(state: State, mixer: Mixer) -> None:
    for voice in range(2):
        tone = mixer.voices[voice].tone
        tone.step, tone.volume, tone.wave = HIGH if voice else LOW, state.volume, Wave.SINE


@onchip
def sample(mixer: Mixer) -> u8:
    return next_sample(mixer, mix)


APP = lk.App(State, update, draw, sound=Sound(Mixer, exchange, sample))


@pytest.mark.parametrize(
    ("board", "settings"),
    [("atmega324a", {}), ("uno", {"pin_speaker": "D10", "pin_left": "none", "cpu_hz": 20_000_000})],
)
def test_the_saved_sound_holds_both_voices_and_then_silence(tmp_path, board, settings):
    run = Run(lk.export(APP, board, **settings))
    speaker = Speaker(run.virtual)
    run.play([(1300, "fire", 1)]).advance(1.6)
    speaker.save(tmp_path / "sound.wav")
    with wave.open(str(tmp_path / "sound.wav")) as file:
        assert file.getframerate() == RATE and file.getnframes() == pytest.approx(run.seconds * RATE, abs=1)
        heard = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 32767
    spectrum = np.abs(np.fft.rfft(heard[RATE // 4 :][:RATE] * np.hanning(RATE))) * 4 / RATE
    assert [spectrum[:700].argmax(), 700 + spectrum[700:].argmax()] == pytest.approx([440, 1000], rel=0.003)
    assert [spectrum[:700].max(), spectrum[700:].max()] == pytest.approx([60 / 256] * 2, rel=0.2)
    assert np.abs(heard[-RATE // 10 :]).max() < 0.001


def test_mixing_stops_at_the_ends():
    a, b = np.mgrid[-128:128, -128:128]
    assert np.array_equal(mix(a, b), np.clip(a + b + 128, 0, 255))


def test_a_board_with_no_speaker_runs_silently_and_says_so():
    firmware = lk.export(APP, "uno", pin_speaker="none")
    assert "without sound" in repr(firmware) and "sound.c" not in firmware.files
    with pytest.raises(LabkitError, match="no speaker pin"):
        Speaker(Run(firmware).virtual)


def test_a_speaker_on_a_pin_with_no_pwm_is_refused():
    with pytest.raises(LabkitError, match="D9 or D10"):
        lk.export(APP, "uno", pin_speaker="A2")


def test_an_exchange_that_changes_the_state_is_refused():
    @onchip
    def meddle(state: State, mixer: Mixer) -> None:
        state.volume = 0

    with pytest.raises(LabkitError, match="changes the state"):
        lk.App(State, update, draw, sound=Sound(Mixer, meddle, sample))
    with pytest.raises(LabkitError, match=r"def sample\(mixer\)"):
        Sound(Mixer, exchange, exchange)
