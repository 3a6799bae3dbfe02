/* USART2, which the ST-LINK presents over USB as a serial port: eight bits, no parity, one stop bit. */
#include "board.h"
#include "pins.h"

#define PIN_TX 2 /* PA2 */
#define PIN_RX 3 /* PA3 */
#define FUNCTION_USART2 7

void board_serial_begin(uint32_t baud) {
    ENABLE_CLOCK(RCC_APB1LENR, RCC_APB1LENR_USART2EN);
    USART_CR1 = 0;
    USART_BRR = (CPU_HZ + baud / 2) / baud;
    USART_CR1 = USART_CR1_UE | USART_CR1_TE | USART_CR1_RE;
    pin_alternate(PIN_TX, FUNCTION_USART2);
    pin_alternate(PIN_RX, FUNCTION_USART2);
}

static WAITS void wait_serial(void) {
    while (!(USART_ISR & USART_ISR_TXE)) {}
}

void board_serial_write(const uint8_t *bytes, uint16_t count) {
    while (count--) {
        wait_serial();
        USART_TDR = *bytes++;
    }
}

/* A byte that comes before the last was read is lost. */
int16_t board_serial_read(void) {
    USART_ICR = USART_ICR_ORECF;
    return USART_ISR & USART_ISR_RXNE ? (int16_t)USART_RDR : -1;
}
