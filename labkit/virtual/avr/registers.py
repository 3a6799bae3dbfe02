"""The registers' data-space addresses, which both chips share, and what each chip has of its own."""

from dataclasses import dataclass

PINA, PINB, DDRB = 0x20, 0x23, 0x24  # a port's PIN, DDR and PORT are adjacent
TIFR0, TIFR1, TIFR2, PCIFR, EIFR, EIMSK, GPIOR0 = 0x35, 0x36, 0x37, 0x3B, 0x3C, 0x3D, 0x3E
EECR, EEDR, EEAR, GTCCR = 0x3F, 0x40, 0x41, 0x43
TCCR0A, TCNT0, OCR0A, GPIOR1, GPIOR2 = 0x44, 0x46, 0x47, 0x4A, 0x4B
SPCR, SPSR, SPDR, ACSR, SMCR, MCUSR, MCUCR, SPMCSR = 0x4C, 0x4D, 0x4E, 0x50, 0x53, 0x54, 0x55, 0x57
SP, SREG, WDTCSR, CLKPR, PRR, OSCCAL, PCICR, EICRA = 0x5D, 0x5F, 0x60, 0x61, 0x64, 0x66, 0x68, 0x69
PCMSK0, PCMSK1, PCMSK2, TIMSK0, TIMSK1, TIMSK2, PCMSK3 = 0x6B, 0x6C, 0x6D, 0x6E, 0x6F, 0x70, 0x73
ADC, ADCSRA, ADCSRB, ADMUX, DIDR0, DIDR1 = 0x78, 0x7A, 0x7B, 0x7C, 0x7E, 0x7F
TCCR1A, TCCR1B, TCCR1C, TCNT1, ICR1, OCR1A = 0x80, 0x81, 0x82, 0x84, 0x86, 0x88
TCCR2A, TCNT2, OCR2A, ASSR = 0xB0, 0xB2, 0xB3, 0xB6
TWBR, TWSR, TWAR, TWDR, TWCR, TWAMR = 0xB8, 0xB9, 0xBA, 0xBB, 0xBC, 0xBD
UCSR0A, UCSR0B, UCSR0C, UBRR0, UDR0 = 0xC0, 0xC1, 0xC2, 0xC4, 0xC6


@dataclass(frozen=True)
class Part:
    signature: bytes
    fuses: tuple[int, int, int]  # low, high and extended, as the board comes
    first_port: int
    usarts: int
    vectors: list[str]
    pins: dict[str, str]  # by their other function


def _pins(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


_TIMERS = (
    "WDT TIMER2_COMPA TIMER2_COMPB TIMER2_OVF TIMER1_CAPT TIMER1_COMPA TIMER1_COMPB TIMER1_OVF TIMER0_COMPA "
    "TIMER0_COMPB TIMER0_OVF SPI_STC USART0_RX USART0_UDRE USART0_TX"
)
PARTS = {
    "atmega328p": Part(
        signature=b"\x1e\x95\x0f",
        fuses=(0xFF, 0xDE, 0xFD),
        first_port=1,
        usarts=1,
        vectors=f"RESET INT0 INT1 PCINT0 PCINT1 PCINT2 {_TIMERS} ADC EE_READY ANALOG_COMP TWI SPM_READY".split(),
        pins=_pins(
            "SS=PB2 MOSI=PB3 MISO=PB4 SCK=PB5 SDA=PC4 SCL=PC5 XCK0=PD4 INT0=PD2 INT1=PD3 ADC0=PC0 T0=PD4 T1=PD5 "
            "ICP1=PB0 OC0A=PD6 OC0B=PD5 OC1A=PB1 OC1B=PB2 OC2A=PB3 OC2B=PD3"
        ),
    ),
    "atmega324a": Part(
        signature=b"\x1e\x95\x15",
        fuses=(0xDE, 0x90, 0xFF),
        first_port=0,
        usarts=2,
        vectors=(
            f"RESET INT0 INT1 INT2 PCINT0 PCINT1 PCINT2 PCINT3 {_TIMERS} ANALOG_COMP ADC EE_READY TWI SPM_READY "
            "USART1_RX USART1_UDRE USART1_TX"
        ).split(),
        pins=_pins(
            "SS=PB4 MOSI=PB5 MISO=PB6 SCK=PB7 SDA=PC1 SCL=PC0 XCK0=PB0 XCK1=PD4 INT0=PD2 INT1=PD3 INT2=PB2 ADC0=PA0 "
            "T0=PB0 T1=PB1 ICP1=PD6 OC0A=PB3 OC0B=PB4 OC1A=PD5 OC1B=PD4 OC2A=PD7 OC2B=PD6 "
            "TCK=PC2 TMS=PC3 TDO=PC4 TDI=PC5"
        ),
    ),
}
