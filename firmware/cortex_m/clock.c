/* Milliseconds from SysTick. */
#include "board.h"
#include "core.h"

static volatile uint32_t millis;

__attribute__((weak)) void board_each_millisecond(uint32_t now) { (void)now; }

void systick_handler(void) { board_each_millisecond(++millis); }

void board_start_millis(void) {
    SYST_RVR = CPU_HZ / 1000 - 1;
    SYST_CVR = 0;
    SYST_CSR = SYST_CSR_CLKSOURCE | SYST_CSR_TICKINT | SYST_CSR_ENABLE;
}

uint32_t board_millis(void) { return millis; }

WAITS void wait_ms(uint16_t ms) {
    for (uint32_t start = millis; millis - start <= ms;) SLEEP();
}
