/* Runs an image under simavr, with an I2C device that acknowledges everything.
   Arguments: chip, raw image, stop address, most cycles. Prints cycles, CPU seconds, and the data space in hex. */
#include <simavr/avr_twi.h>
#include <simavr/sim_avr.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void acknowledge(avr_irq_t *irq, uint32_t value, void *input) {
    avr_twi_msg_irq_t message = {.u.v = value};
    if (message.u.twi.msg & (TWI_COND_START | TWI_COND_WRITE))
        avr_raise_irq(input, avr_twi_irq_msg(TWI_COND_ACK, message.u.twi.addr, 1));
}

int main(int count, char **arguments) {
    static uint8_t image[32768];
    avr_t *avr = avr_make_mcu_by_name(arguments[1]);
    avr_init(avr);
    avr->frequency = 16000000;
    avr_loadcode(avr, image, fread(image, 1, sizeof image, fopen(arguments[2], "rb")), 0);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), acknowledge,
                            avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT));
    uint64_t stop = atoll(arguments[3]), most = atoll(arguments[4]);
    clock_t began = clock();
    while (avr->pc != stop && avr->cycle < most)
        if (avr_run(avr) == cpu_Crashed) return 1;
    printf("\n%llu %f ", (unsigned long long)avr->cycle, (double)(clock() - began) / CLOCKS_PER_SEC);
    for (int address = 0; address <= avr->ramend; address++) printf("%02x", avr->data[address]);
    return 0;
}
