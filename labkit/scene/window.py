"""An SDL window that knows nothing of scenes: it calls back with the elapsed time, and shows what it gets."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from labkit.errors import LabkitError

FRAME_RATE_LIMIT = 240
_TITLE_MS = 500


@dataclass
class Controls:
    """What has happened since the frame before. Keys go by SDL's names, as in `w`, `left` and `space`."""

    elapsed: float = 0  # seconds
    size: tuple[int, int] = (800, 800)
    pressed: list[str] = field(default_factory=list)
    held: set[str] = field(default_factory=set)
    drag: tuple[int, int] = (0, 0)  # pixels, with the left button down
    pan: tuple[int, int] = (0, 0)  # with another button down
    wheel: float = 0


def run_window(frame: Callable[[Controls], np.ndarray], title: Callable[[], str], size: tuple[int, int]) -> None:
    """Show the RGBA rows that `frame` returns, until the window is closed or Escape is pressed."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    import pygame

    try:
        pygame.display.init()
        # With no screen SDL falls back on drawing to nowhere, for ever.
        if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
            raise pygame.error("there is no display")
        pygame.display.set_mode(size, pygame.RESIZABLE)
        pygame.display.set_caption(title())
        clock, held, frames, counted_ms = pygame.time.Clock(), set[str](), 0, 0
        while True:
            elapsed_ms = clock.tick(FRAME_RATE_LIMIT)
            controls = Controls(elapsed_ms / 1000, held=held)
            for event in pygame.event.get():
                if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
                    return
                if event.type == pygame.KEYDOWN:
                    controls.pressed.append(pygame.key.name(event.key))
                    held.add(pygame.key.name(event.key))
                elif event.type == pygame.KEYUP:
                    held.discard(pygame.key.name(event.key))
                elif event.type == pygame.MOUSEWHEEL:
                    controls.wheel += event.precise_y
                elif event.type == pygame.MOUSEMOTION and event.buttons[0]:
                    controls.drag = controls.drag[0] + event.rel[0], controls.drag[1] + event.rel[1]
                elif event.type == pygame.MOUSEMOTION and any(event.buttons):
                    controls.pan = controls.pan[0] + event.rel[0], controls.pan[1] + event.rel[1]
            screen = pygame.display.get_surface()
            assert screen is not None
            controls.size = screen.get_size()
            picture = np.ascontiguousarray(frame(controls))
            screen.blit(pygame.image.frombuffer(picture.data, (picture.shape[1], len(picture)), "RGBX"))
            pygame.display.flip()
            frames, counted_ms = frames + 1, counted_ms + elapsed_ms
            if counted_ms >= _TITLE_MS:
                pygame.display.set_caption(f"{1000 * frames / counted_ms:.0f} frames/s - {title()}")
                frames = counted_ms = 0
    except pygame.error as error:
        raise LabkitError(f"No window can be shown: {error}. `labkit render` draws to a file instead.") from None
    finally:
        pygame.quit()
