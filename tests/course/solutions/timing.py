from itertools import pairwise
from math import ceil

from labkit.budget import I2c


def wire_clocks(payload, buffer):
    return 9 * (payload + 2 * ceil(payload / (buffer - 1)))


def without_acknowledge(payload, buffer):
    return 8 * (payload + 2 * ceil(payload / (buffer - 1)))


def with_whole_buffers(payload, buffer):
    return 9 * (payload + 2 * ceil(payload / buffer))


def rounded_down(payload, buffer):
    return 9 * (payload + 2 * (payload // (buffer - 1)))


def always_one_more(payload, buffer):
    return 9 * (payload + 2 * (payload // (buffer - 1) + 1))


def by_the_library(payload, buffer):
    return I2c(400_000, buffer).send(payload).clocks


def cheapest_page(columns):
    return len(columns) + 7 * bool(columns) + sum(min(7, right - left - 1) for left, right in pairwise(columns))


def skipping_every_gap(columns):
    return len(columns) + 7 * bool(columns) + sum(7 * (right - left > 1) for left, right in pairwise(columns))


def always_a_span(columns):
    return cheapest_page(columns) or 8


def in_one_span(columns):
    return 7 + columns[-1] - columns[0] + 1 if columns else 0


two_pages = {"transfer": "interrupt", "update": "full", "pipeline": "page", "buffers": 2}
changes = {"transfer": "interrupt", "update": "changed", "pipeline": "page", "buffers": 1}

SOLUTIONS = {"wire_clocks": wire_clocks, "cheapest_page": cheapest_page, "busy_screen": two_pages, "dashboard": changes}
WRONG = [
    ("wire_clocks", without_acknowledge, "nine clocks"),
    ("wire_clocks", with_whole_buffers, "one place in the buffer"),
    ("wire_clocks", rounded_down, "round up"),
    ("wire_clocks", always_one_more, "just fills"),
    ("wire_clocks", by_the_library, "labkit's I2c"),
    ("cheapest_page", skipping_every_gap, "cheaper to send"),
    ("cheapest_page", always_a_span, "empty list"),
    ("cheapest_page", in_one_span, "long gaps"),
    ("busy_screen", two_pages | {"buffers": 1}, "With one buffer"),
    ("busy_screen", two_pages | {"bus_hz": 1_000_000}, "rated for"),
    ("busy_screen", two_pages | {"pipeline": "frame"}, "bytes of RAM"),
    ("dashboard", changes | {"transfer": "polled"}, "could be drawing"),
]
OVER_BUDGET = [("busy_screen", changes), ("dashboard", changes | {"buffers": 2})]
