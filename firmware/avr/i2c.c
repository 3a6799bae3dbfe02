/* The display on the two-wire interface. */
#include "twi.h"

static uint8_t address;
static bool failed;

/* It gives up, as wait_stop does. */
static WAITS void wait_twi(void) {
    for (uint16_t patience = 0xFFFF; !(TWCR & 1 << TWINT) && --patience;) {}
}

static inline void step(uint8_t action, uint8_t expected) {
    TWCR = 1 << TWINT | 1 << TWEN | action;
    wait_twi();
    if ((TWSR & STATUS_MASK) != expected) failed = true;
}

static void write(uint8_t control, const uint8_t *bytes, uint16_t count) {
    if (failed) return;
    step(1 << TWSTA, START_SENT);
    if (failed) return;
    TWDR = address << 1;
    step(0, ADDRESS_ACKNOWLEDGED);
    for (uint8_t next = control; !failed; next = *bytes++) {
        TWDR = next;
        step(0, DATA_ACKNOWLEDGED);
        if (!count--) break;
    }
    TWCR = SEND_STOP;
    wait_stop();
}

static bool answers(uint8_t candidate) {
    TWCR = 0; /* abandons whatever was under way */
    address = candidate;
    failed = false;
    write(COMMAND_STREAM, 0, 0);
    return !failed;
}

void bus_commands(const uint8_t *bytes, uint8_t count) { write(COMMAND_STREAM, bytes, count); }
void bus_data(const uint8_t *bytes, uint16_t count) { write(DATA_STREAM, bytes, count); }
void bus_wait(void) {}
bool bus_failed(void) { return failed; }

void bus_end_frame(void) {
    if (!failed) lk_mark_shown();
}
