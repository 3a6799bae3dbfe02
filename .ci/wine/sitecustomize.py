"""Steps round functions that Windows has and Wine 8 lacks."""

import _winapi
import ctypes

del _winapi.CopyFile2  # shutil then copies a file by reading it

_find = ctypes.CDLL.__getitem__


def _find_or_stand_in(library, name):
    if name == "CM_MapCrToWin32Err":  # pyserial looks it up on import, and calls it only to word an error
        return ctypes.WINFUNCTYPE(ctypes.c_ulong, ctypes.c_ulong, ctypes.c_ulong)(lambda code, default: default)
    return _find(library, name)


ctypes.CDLL.__getitem__ = _find_or_stand_in
