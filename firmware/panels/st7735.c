/* ST7735R or S behind a 128x128 glass, set to fill column by column. */
#include "board.h"
#include "st7735.h"

#define SIDE 128
#define ROW_OFFSET 1
#define SETTLING_MS 120
#define WIDEST_BOX 16
#define INLINE static inline __attribute__((always_inline))

#define LEAVE_SLEEP 0x11
#define DISPLAY_ON 0x29
#define SET_ROWS 0x2A    /* CASET, since the axes are exchanged */
#define SET_COLUMNS 0x2B /* RASET */
#define WRITE_RAM 0x2C
#define MEMORY_ACCESS 0x36
#define EXCHANGE_AXES 0x20
#define BLUE_FIRST 0x08
#define PIXEL_FORMAT 0x3A
#define RGB565 0x05

/* Each command's code, its count of arguments, and those. */
static const uint8_t tuning[] = {
    0xB1, 3, 0x01, 0x2C, 0x2D, /* 91 refreshes a second */
    0xB4, 1, 0x07,             /* inversion by columns */
    0xC0, 3, 0xA2, 0x02, 0x84, /* supply voltages */
    0xC1, 1, 0xC5,
    0xC2, 2, 0x0A, 0x00,
    0xC5, 1, 0x0E,
    0xE0, 16, 0x02, 0x1C, 0x07, 0x12, 0x37, 0x32, 0x29, 0x2D, 0x29, 0x25, 0x2B, 0x39, 0x00, 0x01, 0x03, 0x10, /* gamma */
    0xE1, 16, 0x03, 0x1D, 0x07, 0x06, 0x2E, 0x2C, 0x29, 0x2D, 0x2E, 0x2E, 0x37, 0x3F, 0x00, 0x00, 0x02, 0x10,
};

/* The window as the panel holds it: two 16-bit addresses each way. It always reaches the right edge. */
static uint8_t rows[4], columns[4];

INLINE void set_range(uint8_t code, uint8_t *range, uint8_t first, uint8_t last) {
    if (range[1] == first && range[3] == last) return;
    range[1] = first;
    range[3] = last;
    bus_command(code, range, 4);
}

INLINE void open_window(uint8_t x, uint8_t top, uint8_t bottom) {
    set_range(SET_ROWS, rows, top + ROW_OFFSET, bottom + ROW_OFFSET);
    set_range(SET_COLUMNS, columns, x + COLUMN_OFFSET, SIDE - 1 + COLUMN_OFFSET);
    bus_command(WRITE_RAM, 0, 0);
}

void panel_move(uint8_t x, uint8_t y) { open_window(x, y, SIDE - 1); }

void panel_run(uint8_t byte, uint8_t count) {
    if (count) bus_repeat(byte, 2 * count);
}

/* A pixel's high byte goes first. */
static void to_wire(uint16_t *wire, const uint16_t *pixels, unsigned count) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < count; i++) wire[i] = __builtin_bswap16(pixels[i]);
}

void panel_pixels(const uint16_t *pixels, int16_t first, uint8_t count) {
    if (count && count <= LONGEST_PIECE / 2) to_wire((uint16_t *)bus_reserve(2 * count), pixels + first, count);
}

/* Some rows of a few whole columns, which lie one after another in `pixels`. It copies them, and does not wait. */
void panel_box(uint8_t x, uint8_t y, uint8_t width, uint8_t height, const uint16_t *pixels) {
    static uint16_t boxes[2][WIDEST_BOX * SIDE];
    static bool second;
    if (!width || width > WIDEST_BOX || !height || y + height > SIDE) return;
    uint16_t *box = boxes[second = !second];
    for (unsigned i = 0; i < width; i++) to_wire(box + i * height, pixels + i * SIDE + y, height);
    open_window(x, y, y + height - 1);
    bus_refer((const uint8_t *)box, 2 * width * height);
    bus_send();
}

void panel_send(void) { bus_send(); }

static void set(uint8_t code, uint8_t value) { bus_command(code, &value, 1); }

void panel_begin(void) {
    wait_ms(SETTLING_MS);
    bus_command(LEAVE_SLEEP, 0, 0);
    wait_ms(SETTLING_MS);
    for (const uint8_t *at = tuning; at < tuning + sizeof tuning; at += 2 + at[1]) bus_command(at[0], at + 2, at[1]);
    set(MEMORY_ACCESS, EXCHANGE_AXES | BLUE_FIRST);
    set(PIXEL_FORMAT, RGB565);
    panel_move(0, 0);
    bus_repeat(0, 2 * SIDE * SIDE);
    bus_command(DISPLAY_ON, 0, 0);
    bus_backlight_on();
}
