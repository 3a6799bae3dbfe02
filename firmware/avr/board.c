/* ATmega328P and ATmega324A: the clock, the LED, the buttons and the encoder. */
#include "board.h"
#include "registers.h"

#define TICK_CYCLES (64 * 250u)
#define CYCLES_PER_MS ((uint16_t)(CPU_HZ / 1000))

static volatile uint32_t millis;

ISR(TIMER0_COMPA_vect) {
    if (TICK_CYCLES == CYCLES_PER_MS) {
        millis++;
    } else {
        static uint16_t cycles;
        for (cycles += TICK_CYCLES; cycles >= CYCLES_PER_MS; cycles -= CYCLES_PER_MS) millis++;
    }
}

uint32_t board_millis(void) {
    INTERRUPTS_OFF();
    uint32_t now = millis;
    INTERRUPTS_ON();
    return now;
}

WAITS void wait_ms(uint16_t ms) {
    /* A count can step by several milliseconds, and the first step can come at once. */
    uint16_t start = board_millis(), needed = ms + TICK_CYCLES / CYCLES_PER_MS + 1;
    for (uint16_t now = start; (uint16_t)(now - start) < needed;) {
        INTERRUPTS_OFF();
        now = millis;
        INTERRUPTS_ON();
    }
}

void board_led(bool lit) {
    if (lit) SET_HIGH(PIN_LED);
    else SET_LOW(PIN_LED);
}

#ifdef PIN_ENCODER_A
static Encoder encoder;

static uint8_t encoder_levels(void) { return IS_HIGH(PIN_ENCODER_A) | IS_HIGH(PIN_ENCODER_B) << 1; }

#define HAS_ENCODER_PIN(group) (PIN_CHANGE_GROUP(PIN_ENCODER_A) == group || PIN_CHANGE_GROUP(PIN_ENCODER_B) == group)
#if HAS_ENCODER_PIN(0)
ISR(PCINT0_vect) { app_encoder_edge(&encoder, encoder_levels()); }
#endif
#if HAS_ENCODER_PIN(1)
ISR(PCINT1_vect) { app_encoder_edge(&encoder, encoder_levels()); }
#endif
#if HAS_ENCODER_PIN(2)
ISR(PCINT2_vect) { app_encoder_edge(&encoder, encoder_levels()); }
#endif
#if HAS_ENCODER_PIN(3)
ISR(PCINT3_vect) { app_encoder_edge(&encoder, encoder_levels()); }
#endif

#define WATCH(pin) (SET_HIGH(pin), PCMSK(PIN_CHANGE_GROUP(pin)) |= MASK_OF(pin), PCICR |= 1 << PIN_CHANGE_GROUP(pin))
#endif

void board_start_clock(void) { /* the fuses have chosen the crystal already */ }

void board_begin(void) {
    MAKE_OUTPUT(PIN_LED);
#define PULL_UP(name, pin, pressed_level) SET_HIGH(pin);
    EACH_BUTTON(PULL_UP)
#ifdef PIN_ENCODER_A
    WATCH(PIN_ENCODER_A);
    WATCH(PIN_ENCODER_B);
    encoder.levels = encoder_levels();
#endif
    TCCR0A = 1 << WGM01; /* count to OCR0A, and start again */
    TCCR0B = 1 << CS01 | 1 << CS00;
    OCR0A = TICK_CYCLES / 64 - 1;
    TIMSK0 = 1 << OCIE0A;
    INTERRUPTS_ON();
}

void board_read_controls(Inputs *inputs) {
#define READ(name, pin, pressed_level) inputs->name = IS_HIGH(pin) == pressed_level;
    EACH_BUTTON(READ)
#ifdef PIN_ENCODER_A
    INTERRUPTS_OFF();
    inputs->encoder = encoder.count;
    encoder.count = 0;
    INTERRUPTS_ON();
#endif
}
