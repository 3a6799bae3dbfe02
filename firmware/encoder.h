/* The encoder's count, for a family's board.c. Include it after the family's IS_HIGH and INTERRUPTS_OFF. */
#ifndef ENCODER_H
#define ENCODER_H

static Encoder encoder;

static uint8_t encoder_levels(void) { return IS_HIGH(PIN_ENCODER_A) | IS_HIGH(PIN_ENCODER_B) << 1; }
static void encoder_begin(void) { encoder.levels = encoder_levels(); }
static inline __attribute__((always_inline)) void encoder_moved(void) { app_encoder_edge(&encoder, encoder_levels()); }

/* The transitions since the last call. */
static int16_t encoder_take(void) {
    INTERRUPTS_OFF();
    int16_t count = encoder.count;
    encoder.count = 0;
    INTERRUPTS_ON();
    return count;
}

#endif
