"""Strips for the one-bit OLEDs: a frame buffer where RAM allows, else a page of eight rows at a time."""

from labkit.apps.screen import STACK_RESERVE, Screen, renderer, start_strip
from labkit.boards import Board
from labkit.compiler import Array, ChipFunction, Record, driver, i16, onchip, u8
from labkit.graphics.strip import Strip, strip_type

SPAN_COST = 8  # bytes on the wire to start a span; a shorter gap is cheaper to send than to skip


@driver
def panel_span(page: u8, x: u8, pixels: Array[u8], first: i16, count: u8) -> None:
    """Send `count` bytes from `pixels[first]` on. They must stay as they are until `panel_wait` returns."""


@driver
def panel_wait() -> None:
    """Return once everything has been sent."""


@onchip
def send_strip(strip: Strip) -> None:
    for page in range(strip.height // 8):
        panel_span(u8((strip.y >> 3) + page), 0, strip.pixels, page * strip.width, strip.width)


@onchip
def send_changes(strip: Strip, shown: Array[u8]) -> None:
    """Bring `shown`, the copy of the panel's RAM, up to date, and send the spans that differ."""
    for strip_page in range(strip.height // 8):
        page = u8((strip.y >> 3) + strip_page)
        row = i16(page) * strip.width
        start = u8(0)
        end = u8(0)  # of the span being gathered, which is empty while they are equal
        for x in range(u8(strip.width)):
            fresh = strip.pixels[strip_page * strip.width + i16(x)]
            if fresh != shown[row + i16(x)]:
                shown[row + i16(x)] = fresh
                if start == end:
                    start = x
                elif x - end > SPAN_COST:
                    panel_span(page, start, shown, row + i16(start), end - start)
                    start = x
                end = x + 1
        if start != end:
            panel_span(page, start, shown, row + i16(start), end - start)


def oled_screen(state_type: type[Record], draw: ChipFunction, board: Board, free_ram: int) -> Screen:
    panel = board.panel
    frame_bytes, spare = panel.width * panel.height // 8, free_ram - STACK_RESERVE
    compares = board.update == "changed" and spare >= frame_bytes + panel.width
    rows = panel.height if spare >= frame_bytes * (1 + compares) else 8
    kind = strip_type(panel, panel.width, rows)

    class Display(Record):
        strip: kind
        shown: Array[u8, frame_bytes if compares else 1]

    @onchip
    def present(state: state_type, display: Display) -> None:
        strip: Strip = display.strip
        for y in range(0, strip.screen_height, strip.height):
            panel_wait()
            start_strip(strip, 0, y)
            draw(state, strip)
            if compares:
                send_changes(strip, display.shown)
            else:
                send_strip(strip)

    drawn = "a page at a time" if rows == 8 else "in a frame buffer"
    summary = f"drawn {drawn}; {'only changed spans are' if compares else 'every byte is'} sent"
    return Screen(Display, present, renderer(state_type, draw, kind), summary)
