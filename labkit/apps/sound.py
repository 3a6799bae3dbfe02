"""An app's sound: a record of its own, and the two chip functions that use it."""

from labkit.compiler import ChipFunction, Record, ir, u8
from labkit.compiler.signature import Argument
from labkit.compiler.values import stored
from labkit.errors import LabkitError

SAMPLE_HZ = 8000


class Sound:
    """An app's sound, for `App(..., sound=)`.

    A timer interrupt calls `sample(mixer)` 8,000 times a second for the speaker's level; 128 is at rest.

    `exchange(state, mixer)` runs once a frame, after `update`, with that interrupt held off. It tells the mixer what
    to play, and leaves the state alone. `mixer` is a record class, or a record that holds the starting values.
    """

    def __init__(self, mixer: Record | type, exchange: ChipFunction, sample: ChipFunction) -> None:
        if not isinstance(mixer, Record | type):
            raise LabkitError("A sound's mixer is a record: a class whose fields have chip types, as in `phase: u16`.")
        for role, function, parameters in (("exchange", exchange, ["state", "mixer"]), ("sample", sample, ["mixer"])):
            if not isinstance(function, ChipFunction) or len(function.signature.parameters) != len(parameters):
                raise LabkitError(f"A sound's {role} is a chip function: @onchip def {role}({', '.join(parameters)}).")
        self.mixer = stored(mixer)
        self.exchange, self.sample = exchange, sample

    def checked(self, state: Record) -> tuple[ir.Function, ir.Function]:
        """`exchange` and `sample`, for an app with this state."""
        mixer = Argument(self.mixer.chip_type)
        exchange, sample = self.exchange.specialise(Argument(state.chip_type), mixer), self.sample.specialise(mixer)
        if exchange.params[0].written:
            message = "`exchange` changes the state, but a board with no speaker skips it. Make the change in `update`."
            raise self.exchange.source.error(self.exchange.source.tree, message)
        if sample.result != u8:
            raise self.sample.source.error(self.sample.source.tree, "`sample` returns a u8, with 128 for silence.")
        return exchange, sample
