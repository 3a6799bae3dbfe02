"""Error, cycles and flash of the fixed-point sines over every angle of a turn, on the virtual Uno."""

import numpy as np

import labkit as lk
from labkit.graphics.trig import sin_q7, sin_q15

# The function, the steps in its turn, its 1.0 and its target.
CASES = [(sin_q15, 65536, 32767, ("1e-4", "50", "1024")), (sin_q7, 256, 127, ("1e-2", "21", ""))]
ROW = "{:<26}{:>14}{:>14}{:>14}"


def main() -> None:
    print(ROW.format("simulated", "largest error", "mean cycles", "flash bytes"))
    for sine, turn, one, target in CASES:
        angles = np.arange(turn)
        cost = lk.measure(sine, angles, board="uno")
        error = abs(cost.results / one - np.sin(2 * np.pi * angles / turn)).max()
        print(ROW.format(cost.name, f"{error:.1e}", f"{cost.cycles.mean():.1f}", cost.flash_bytes))
        print(ROW.format("  target", *target))


if __name__ == "__main__":
    main()
