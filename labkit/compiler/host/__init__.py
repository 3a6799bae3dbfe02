"""The notebook's back end: LLVM instructions of exact width, compiled and called by numba."""
