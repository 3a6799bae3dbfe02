/* SSD1306 and SH1106. Page addressing is the one mode that both have. */
#include "board.h"

#define PAGES 8
#define COLUMNS 128

#define SET_COLUMN_LOW 0x00
#define SET_COLUMN_HIGH 0x10
#define SET_START_LINE 0x40
#define SET_CONTRAST 0x81
#define SEGMENT_REMAP 0xA1
#define SHOW_RAM 0xA4
#define NOT_INVERTED 0xA6
#define SET_MULTIPLEX 0xA8
#define DISPLAY_OFF 0xAE
#define DISPLAY_ON 0xAF
#define SET_PAGE 0xB0
#define COM_SCAN_DOWN 0xC8
#define SET_DISPLAY_OFFSET 0xD3
#define SET_COM_PINS 0xDA

#ifdef PANEL_SH1106
#define CHIP_SETUP 0xAD, 0x8B /* DC-DC converter on */
#define LIGHT_UP_MS 150
#else
#define CHIP_SETUP 0x8D, 0x14 /* charge pump on */, 0x20, 0x02 /* page addressing */, 0x2E /* stop scrolling */
#define LIGHT_UP_MS 100
#endif

static uint8_t current_page;

void panel_span(uint8_t page, uint8_t x, const uint8_t *pixels, int16_t first, uint8_t count) {
    uint8_t column = x + COLUMN_OFFSET;
    uint8_t position[] = {SET_PAGE | page, SET_COLUMN_LOW | (column & 15), SET_COLUMN_HIGH | column >> 4};
    uint8_t same_page = page == current_page;
    current_page = page;
    bus_commands(position + same_page, sizeof position - same_page);
    bus_data(pixels + first, count);
}

void panel_wait(void) { bus_wait(); }

void panel_begin(void) {
    /* An I2C module has no reset wire, so it may still hold another program's settings. */
    static const uint8_t setup[] = {
        DISPLAY_OFF, CHIP_SETUP, SET_MULTIPLEX, 63, SET_DISPLAY_OFFSET, 0, SET_START_LINE, SEGMENT_REMAP,
        COM_SCAN_DOWN, SET_COM_PINS, 0x12, SET_CONTRAST, 0x7F, SHOW_RAM, NOT_INVERTED,
    };
    bus_commands(setup, sizeof setup);
    current_page = PAGES; /* none */

    uint8_t black[16] = {0};
    for (uint8_t page = 0; page < PAGES; page++) {
        panel_span(page, 0, black, 0, sizeof black);
        for (uint8_t x = sizeof black; x < COLUMNS; x += sizeof black) bus_data(black, sizeof black);
    }
    uint8_t on = DISPLAY_ON;
    bus_commands(&on, 1);
    bus_wait();
    wait_ms(LIGHT_UP_MS);
}
