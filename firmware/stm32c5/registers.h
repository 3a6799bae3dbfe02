/* The STM32C562 registers that labkit uses, named as in ST's reference manual RM0522. */
#ifndef REGISTERS_H
#define REGISTERS_H

#include "core.h"

#define AT(base, offset) REG32((base) + (offset))
#define FIELD(lowest, width) (((1ul << (width)) - 1) << (lowest))
#define PUT(field, value) (((field) & -(field)) * (value))

#define RCC_BASE 0x44020C00
#define RCC_CR1 AT(RCC_BASE, 0x00)
#define RCC_CR1_PSISON FIELD(8, 1)
#define RCC_CR1_PSISRDY FIELD(12, 1)
#define RCC_CR1_HSEON FIELD(16, 1)
#define RCC_CR1_HSERDY FIELD(17, 1)
#define RCC_CR2 AT(RCC_BASE, 0x04)
#define RCC_CR2_PSIREFSRC FIELD(16, 2)
#define RCC_CR2_PSIREF FIELD(20, 3)
#define RCC_CR2_PSIFREQ FIELD(28, 2)
#define RCC_CFGR1 AT(RCC_BASE, 0x1C)
#define RCC_CFGR1_SW FIELD(0, 2)
#define RCC_CFGR1_SWS FIELD(3, 2)
#define RCC_AHB1ENR AT(RCC_BASE, 0x88)
#define RCC_AHB1ENR_LPDMA1EN FIELD(0, 1)
#define RCC_AHB2ENR AT(RCC_BASE, 0x8C)
#define RCC_AHB2ENR_GPIOAEN FIELD(0, 1)
#define RCC_AHB2ENR_GPIOBEN FIELD(1, 1)
#define RCC_AHB2ENR_GPIOCEN FIELD(2, 1)
#define RCC_APB1LENR AT(RCC_BASE, 0x9C)
#define RCC_APB1LENR_USART2EN FIELD(17, 1)
#define RCC_APB1LENR_I2C1EN FIELD(21, 1)

/* Reading back gives a block the two clocks that it needs before its first access. */
#define ENABLE_CLOCK(gates, bits) ((gates) |= (bits), (void)(gates))

#define FLASH_R_BASE 0x40022000
#define FLASH_ACR AT(FLASH_R_BASE, 0x00)
#define FLASH_ACR_LATENCY FIELD(0, 4)
#define FLASH_ACR_WRHIGHFREQ FIELD(4, 2)
#define FLASH_ACR_PRFTEN FIELD(8, 1)

#define ICACHE_BASE 0x40030400
#define ICACHE_CR AT(ICACHE_BASE, 0x00)
#define ICACHE_CR_EN FIELD(0, 1)
#define ICACHE_SR AT(ICACHE_BASE, 0x04)
#define ICACHE_SR_BUSYF FIELD(0, 1)

#define GPIOA_BASE 0x42020000
#define PORT_OF(pin) (GPIOA_BASE + 0x400 * ((pin) / 32))
#define GPIO_MODER(pin) AT(PORT_OF(pin), 0x00)
#define GPIO_OTYPER(pin) AT(PORT_OF(pin), 0x04)
#define GPIO_PUPDR(pin) AT(PORT_OF(pin), 0x0C)
#define GPIO_IDR(pin) AT(PORT_OF(pin), 0x10)
#define GPIO_BSRR(pin) AT(PORT_OF(pin), 0x18)
#define GPIO_AFR(pin) AT(PORT_OF(pin) + 4 * ((pin) % 32 / 8), 0x20)

#define EXTI_BASE 0x44022000
#define EXTI_RTSR1 AT(EXTI_BASE, 0x00)
#define EXTI_FTSR1 AT(EXTI_BASE, 0x04)
#define EXTI_RPR1 AT(EXTI_BASE, 0x0C)
#define EXTI_FPR1 AT(EXTI_BASE, 0x10)
#define EXTI_EXTICR(pin) AT(EXTI_BASE + 4 * ((pin) % 32 / 4), 0x60)
#define EXTI_IMR1 AT(EXTI_BASE, 0x80)

#define I2C1_BASE 0x40005400
#define I2C_CR1 AT(I2C1_BASE, 0x00)
#define I2C_CR1_PE FIELD(0, 1)
#define I2C_CR1_TXIE FIELD(1, 1)
#define I2C_CR1_STOPIE FIELD(5, 1)
#define I2C_CR1_TCIE FIELD(6, 1)
#define I2C_CR1_TXDMAEN FIELD(14, 1)
#define I2C_CR1_FMP FIELD(24, 1)
#define I2C_CR2 AT(I2C1_BASE, 0x04)
#define I2C_CR2_SADD FIELD(0, 10)
#define I2C_CR2_START FIELD(13, 1)
#define I2C_CR2_STOP FIELD(14, 1)
#define I2C_CR2_NBYTES FIELD(16, 8)
#define I2C_CR2_RELOAD FIELD(24, 1)
#define I2C_TIMINGR AT(I2C1_BASE, 0x10)
#define I2C_ISR AT(I2C1_BASE, 0x18)
#define I2C_ISR_TXIS FIELD(1, 1)
#define I2C_ISR_NACKF FIELD(4, 1)
#define I2C_ISR_STOPF FIELD(5, 1)
#define I2C_ISR_TC FIELD(6, 1)
#define I2C_ISR_TCR FIELD(7, 1)
#define I2C_ICR AT(I2C1_BASE, 0x1C)
#define I2C_ICR_STOPCF FIELD(5, 1)
#define I2C_TXDR AT(I2C1_BASE, 0x28)
#define I2C1_EV_IRQ 44

#define LPDMA1_CH0_BASE 0x40020050
#define DMA_CFCR AT(LPDMA1_CH0_BASE, 0x0C)
#define DMA_CSR AT(LPDMA1_CH0_BASE, 0x10)
#define DMA_CSR_IDLEF FIELD(0, 1)
#define DMA_CSR_SUSPF FIELD(13, 1)
#define DMA_CCR AT(LPDMA1_CH0_BASE, 0x14)
#define DMA_CCR_EN FIELD(0, 1)
#define DMA_CCR_RESET FIELD(1, 1)
#define DMA_CCR_SUSP FIELD(2, 1)
#define DMA_CTR1 AT(LPDMA1_CH0_BASE, 0x40)
#define DMA_CTR1_SINC FIELD(3, 1)
#define DMA_CTR2 AT(LPDMA1_CH0_BASE, 0x44)
#define DMA_CTR2_REQSEL FIELD(0, 7)
#define DMA_CBR1 AT(LPDMA1_CH0_BASE, 0x48)
#define DMA_CSAR AT(LPDMA1_CH0_BASE, 0x4C)
#define DMA_CDAR AT(LPDMA1_CH0_BASE, 0x50)

#define USART2_BASE 0x40004400
#define USART_CR1 AT(USART2_BASE, 0x00)
#define USART_CR1_UE FIELD(0, 1)
#define USART_CR1_RE FIELD(2, 1)
#define USART_CR1_TE FIELD(3, 1)
#define USART_BRR AT(USART2_BASE, 0x0C)
#define USART_ISR AT(USART2_BASE, 0x1C)
#define USART_ISR_RXNE FIELD(5, 1)
#define USART_ISR_TXE FIELD(7, 1)
#define USART_ICR AT(USART2_BASE, 0x20)
#define USART_ICR_ORECF FIELD(3, 1)
#define USART_RDR AT(USART2_BASE, 0x24)
#define USART_TDR AT(USART2_BASE, 0x28)

#endif
