"""Stands in for the caller's main module in a process that `multiprocessing` spawns."""

from trawl._function import runtime

globals().update(runtime.load_definitions()[1])
