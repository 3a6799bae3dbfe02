/* The LIS3DH on SERCOM3. Interrupts read it in the background, so a frame never waits for I2C. */
#include "board.h"
#include "registers.h"

#define ADDRESS 0x18
#define BOOT_MS 5
#define EVERY_MS 8
#define BAUD_400_KHZ 52 /* with 125 ns of rise time */
#define COUNTS_PER_MG 16
#define CLOCKS_IN_A_BYTE 9

#define AUTO_INCREMENT 0x80
#define CTRL_REG1 0x20
#define OUT_X_L 0x28

#define BUS_IDLE (1u << I2C_STATUS_BUSSTATE_POS)
#define READ_ON (2u << I2C_CTRLB_CMD_POS)
#define STOP (3u << I2C_CTRLB_CMD_POS | I2C_CTRLB_ACKACT)
#define FAILURES (I2C_STATUS_BUSERR | I2C_STATUS_ARBLOST | I2C_STATUS_RXNACK)

/* 400 samples a second on three axes; no filter or interrupt; 12 bits over 2 g, never half updated. */
static const uint8_t settings[] = {AUTO_INCREMENT | CTRL_REG1, 0x77, 0x00, 0x00, 0x88};

static volatile bool started;
static bool configured;
static uint8_t place; /* in the transfer under way */
static union {
    uint8_t bytes[6];
    int16_t axes[3];
} arriving;
static volatile int16_t counts[3];

static void next_step(void) {
    if (I2C_INTFLAG & I2C_INTFLAG_SB) {
        arriving.bytes[place++] = I2C_DATA;
        if (place < sizeof arriving) {
            I2C_CTRLB = READ_ON;
            return;
        }
        for (int axis = 0; axis < 3; axis++) counts[axis] = arriving.axes[axis];
        I2C_CTRLB = STOP;
    } else if (I2C_STATUS & FAILURES) { /* the last tilt stands, and the next transfer tries again */
        I2C_CTRLB = STOP;
        I2C_INTFLAG = I2C_INTFLAG_MB;
    } else if (configured && place == 0) {
        I2C_DATA = AUTO_INCREMENT | OUT_X_L;
        place++;
    } else if (configured) {
        I2C_ADDR = ADDRESS << 1 | 1;
        place = 0;
    } else if (place < sizeof settings) {
        I2C_DATA = settings[place++];
    } else {
        I2C_CTRLB = STOP;
        configured = true;
    }
}

static WAITS void wait_for_i2c(void) {
    while (I2C_SYNCBUSY) {}
}

IRQ_HANDLER(I2C_IRQ) {
    next_step();
    wait_for_i2c(); /* until the flag has really fallen, or this would be called again */
}

void board_each_millisecond(uint32_t millis) {
    if (started && millis % EVERY_MS == 0 && millis > BOOT_MS) {
        place = 0;
        I2C_ADDR = ADDRESS << 1;
    }
}

/* The LIS3DH has no reset wire. If the chip was reset during a read, it holds SDA low until it gets more clocks. */
static void free_data_wire(void) {
    PORT_PINCFG(PIN_SDA) = PORT_PINCFG_INEN;
    for (int clock = 0; clock < CLOCKS_IN_A_BYTE && !IS_HIGH(PIN_SDA); clock++) {
        MAKE_OUTPUT(PIN_SCL); /* low */
        wait_ms(1);
        MAKE_INPUT(PIN_SCL);
        wait_ms(1);
    }
}

void board_begin_tilt(void) {
    free_data_wire();
    PM_APBCMASK |= PM_APBCMASK_SERCOM3;
    GCLK_CLKCTRL = GCLK_CLKCTRL_ID_SERCOM3_CORE | GCLK_CLKCTRL_CLKEN;
    wait_for_gclk();
    PORT_PMUX(PIN_SDA) = BOTH_ON_FUNCTION_D;
    PORT_PINCFG(PIN_SDA) = PORT_PINCFG_PMUXEN | PORT_PINCFG_DRVSTR;
    PORT_PINCFG(PIN_SCL) = PORT_PINCFG_PMUXEN | PORT_PINCFG_DRVSTR;
    I2C_CTRLA = I2C_CTRLA_MODE_I2C_MASTER;
    I2C_BAUD = BAUD_400_KHZ;
    I2C_CTRLA |= I2C_CTRLA_ENABLE;
    wait_for_i2c();
    I2C_STATUS = BUS_IDLE;
    wait_for_i2c();
    I2C_INTENSET = I2C_INTFLAG_MB | I2C_INTFLAG_SB;
    ENABLE_IRQ(I2C_IRQ);
    started = true;
}

void board_read_tilt(int16_t *x, int16_t *y, int16_t *z) {
    INTERRUPTS_OFF();
    *x = counts[0] / COUNTS_PER_MG;
    *y = counts[1] / COUNTS_PER_MG;
    *z = counts[2] / COUNTS_PER_MG;
    INTERRUPTS_ON();
}
