"""Imported once by the process that workers are forked from, so that each starts with its compilers warm."""

import gc

from labkit.course.marking import scheme, worker

scheme.load(None)
worker.warm_up({"uno"})
gc.freeze()
