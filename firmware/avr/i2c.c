/* The display on the two-wire interface. */
#include "board.h"
#include "registers.h"

#define COMMAND_STREAM 0x00
#define DATA_STREAM 0x40
#define STATUS_MASK 0xF8
#define START_SENT 0x08
#define ADDRESS_ACKNOWLEDGED 0x18
#define DATA_ACKNOWLEDGED 0x28

static uint8_t address;
static bool failed;

/* Both waits give up, since a wire that is held low would otherwise stop the board for good. */
static WAITS void wait_twi(void) {
    for (uint16_t patience = 0xFFFF; !(TWCR & 1 << TWINT) && --patience;) {}
}

static WAITS void wait_stop(void) {
    for (uint16_t patience = 0xFFFF; TWCR & 1 << TWSTO && --patience;) {}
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
    TWCR = 1 << TWINT | 1 << TWEN | 1 << TWSTO;
    wait_stop();
}

static bool answers(uint8_t candidate) {
    TWCR = 0; /* abandons whatever was under way */
    address = candidate;
    failed = false;
    write(COMMAND_STREAM, 0, 0);
    return !failed;
}

/* A module that is still in its own power-on reset does not answer, and the main loop asks again. */
bool bus_begin(void) {
    TWBR = TWI_BIT_RATE;
    TWSR = TWI_PRESCALER;
    return answers(I2C_ADDRESS) || answers(I2C_ADDRESS ^ 1);
}

void bus_commands(const uint8_t *bytes, uint8_t count) { write(COMMAND_STREAM, bytes, count); }
void bus_data(const uint8_t *bytes, uint16_t count) { write(DATA_STREAM, bytes, count); }
void bus_wait(void) {}
bool bus_failed(void) { return failed; }

void bus_end_frame(void) {
    if (!failed) lk_mark_shown();
}
