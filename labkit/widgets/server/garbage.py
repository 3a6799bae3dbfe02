"""A full garbage collection takes about 150 ms in a lesson's kernel, so it waits while a control is being moved."""

import gc
import threading

REST_SECONDS = 1.0
_NEVER = 2**30

_lock = threading.Lock()
_release: threading.Timer | None = None
_usual = 0


def put_off_full_collections() -> None:
    """Until this has not been called for a second. Young objects are collected as ever."""
    global _release, _usual
    with _lock:
        if _release:
            _release.cancel()
        else:
            young, middle, _usual = gc.get_threshold()
            gc.set_threshold(young, middle, _NEVER)
        _release = threading.Timer(REST_SECONDS, _catch_up)
        _release.daemon = True
        _release.start()


def _catch_up() -> None:
    global _release
    with _lock:
        if _release is not threading.current_thread():
            return
        young, middle, _ = gc.get_threshold()
        gc.set_threshold(young, middle, _usual)
        _release = None
    # Python decides at its next young collection whether a full one is due. Let that be now, not at the next move.
    _ = [[number] for number in range(2 * young)]
