/* Helpers that no line of our C asks for, but that clang calls once it has recognised an idiom: a loop that counts
   bits, a test for overflow, a sum in closed form. GCC brings its own. */
#include <stdint.h>

int __clzsi2(uint32_t value) {
    int zeros = 0;
#pragma GCC unroll 5
    for (int step = 16; step; step >>= 1) {
        if (!(value >> (32 - step))) {
            value <<= step;
            zeros += step;
        }
    }
    return zeros + !value;
}

int __popcountsi2(uint32_t value) {
    int ones = 0;
    for (; value; value &= value - 1) ones++;
    return ones;
}

int32_t __mulosi4(int32_t a, int32_t b, int *overflow) {
    volatile int64_t whole = (int64_t)a * b; /* or clang would see the idiom here too, and call this */
    *overflow = whole != (int32_t)whole;
    return (int32_t)whole;
}

float fminf(float a, float b) { return a < b || b != b ? a : b; }
float fmaxf(float a, float b) { return a > b || b != b ? a : b; }

typedef struct {
    uint64_t quotient, rest;
} Division;

static Division divide(uint64_t a, uint64_t b) {
    Division result = {a, 0};
    for (uint8_t bit = 0; bit < 64; bit++) {
        result.rest = result.rest << 1 | result.quotient >> 63;
        result.quotient <<= 1;
        if (result.rest >= b) {
            result.rest -= b;
            result.quotient |= 1;
        }
    }
    return result;
}

static Division divide_signed(int64_t a, int64_t b) {
    Division result = divide(a < 0 ? -(uint64_t)a : (uint64_t)a, b < 0 ? -(uint64_t)b : (uint64_t)b);
    if ((a < 0) != (b < 0)) result.quotient = -result.quotient;
    if (a < 0) result.rest = -result.rest;
    return result;
}

#ifdef __AVR__
uint64_t __udivdi3(uint64_t a, uint64_t b) { return divide(a, b).quotient; }
uint64_t __umoddi3(uint64_t a, uint64_t b) { return divide(a, b).rest; }
int64_t __divdi3(int64_t a, int64_t b) { return divide_signed(a, b).quotient; }
int64_t __moddi3(int64_t a, int64_t b) { return divide_signed(a, b).rest; }
#else
/* Both results return in core registers, as a vector does under the base calling convention. */
typedef uint64_t Both __attribute__((vector_size(16)));
#define IN_CORE_REGISTERS __attribute__((pcs("aapcs")))

IN_CORE_REGISTERS Both __aeabi_uldivmod(uint64_t a, uint64_t b) {
    Division result = divide(a, b);
    return (Both){result.quotient, result.rest};
}

IN_CORE_REGISTERS Both __aeabi_ldivmod(int64_t a, int64_t b) {
    Division result = divide_signed(a, b);
    return (Both){result.quotient, result.rest};
}

/* A place at a time, since a longer shift would be a call of the function itself. */
#define SHIFT(name, Type, operator)      \
    Type name(Type value, int count) {   \
        while (count--) {                \
            value operator 1;            \
            __asm__ volatile("");        \
        }                                \
        return value;                    \
    }
SHIFT(__aeabi_llsl, uint64_t, <<=)
SHIFT(__aeabi_llsr, uint64_t, >>=)
SHIFT(__aeabi_lasr, int64_t, >>=)
#endif
