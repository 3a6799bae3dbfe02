/* IEEE 754 single precision in software, rounding to nearest even, subnormals included.
   The functions named general_* take the operands that m0_float_quick.S leaves to them. */
#include <stdint.h>

/* Without an FPU a float travels in a core register, so these take and give its bits. */
typedef uint32_t Bits;

#define SIGN 0x80000000u
#define INFINITE 0x7F800000u
#define NOT_A_NUMBER 0x7FC00000u
#define LEADING_ONE 0x00800000u
#define INLINE static inline __attribute__((always_inline))

/* The nearest float to digits * 2^(exponent - 158). Bit 31 of `digits` is set; bit 0 stands for all below it. */
INLINE Bits pack(Bits sign, int32_t exponent, uint32_t digits) {
    if ((uint32_t)(exponent - 1) >= 254) {
        if (exponent > 0) return sign | INFINITE;
        if (exponent < -24) return sign;
        digits = digits >> (1 - exponent) | (digits << (31 + exponent) != 0);
        exponent = 1;
    }
    Bits bits = ((uint32_t)(exponent - 1) << 23) + (digits >> 8);
    return sign | (bits + ((digits << 24 | (bits & 1)) > SIGN));
}

/* The 24 digits of a finite magnitude above zero. */
INLINE uint32_t unpack(Bits magnitude, int32_t *exponent) {
    *exponent = magnitude >> 23;
    if (*exponent) return (magnitude << 9 >> 9) | LEADING_ONE;
    for (*exponent = 1; magnitude < LEADING_ONE; magnitude <<= 1) --*exponent;
    return magnitude;
}

INLINE Bits magnitude_of(Bits a) { return a << 1 >> 1; }
INLINE int is_special(Bits magnitude) { return magnitude - 1 >= INFINITE - 1; } /* zero, infinite or NaN */

Bits general_add(Bits a, Bits b) {
    if (a << 1 < b << 1) {
        Bits larger = b;
        b = a;
        a = larger;
    }
    int32_t exponent = a << 1 >> 24, other = b << 1 >> 24;
    if (exponent == 255) return a << 9 || (a ^ b) == SIGN ? NOT_A_NUMBER : a;
    uint32_t digits = (a << 8 | SIGN) >> 1, small = (b << 8 | SIGN) >> 1;
    if (!other) {
        if (!(b << 1)) return a << 1 ? a : a & b;
        small = b << 9 >> 1;
        if (!exponent) digits = a << 9 >> 1;
    }
    uint32_t gap = exponent - other;
    if (gap > 26) return a;
    if (gap > 7) small = small >> gap | (small << (32 - gap) != 0);
    else small >>= gap;
    digits = (a ^ b) & SIGN ? digits - small : digits + small;
    if (!digits) return 0;
    for (exponent++; !(digits & SIGN); digits <<= 1) exponent--;
    return pack(a & SIGN, exponent, digits);
}

Bits general_multiply(Bits a, Bits b) {
    Bits sign = (a ^ b) & SIGN;
    a = magnitude_of(a);
    b = magnitude_of(b);
    if (is_special(a) || is_special(b)) {
        if (a > INFINITE || b > INFINITE) return NOT_A_NUMBER;
        if (a == INFINITE || b == INFINITE) return a && b ? sign | INFINITE : NOT_A_NUMBER;
        return sign;
    }
    int32_t exponent, other;
    a = unpack(a, &exponent);
    b = unpack(b, &other);
    uint32_t low = (a & 255) * (b & 255);
    uint32_t middle = (a >> 8) * (b & 255) + (a & 255) * (b >> 8) + (low >> 8);
    uint32_t digits = ((a >> 8) * (b >> 8) + (middle >> 8)) | ((middle | low) << 24 != 0);
    exponent += other - 126;
    if (!(digits & SIGN)) {
        digits <<= 1;
        exponent--;
    }
    return pack(sign, exponent, digits);
}

Bits general_divide(Bits a, Bits b) {
    Bits sign = (a ^ b) & SIGN;
    a = magnitude_of(a);
    b = magnitude_of(b);
    if (is_special(a) || is_special(b)) {
        if (a > INFINITE || b > INFINITE || a == b) return NOT_A_NUMBER;
        return a == INFINITE || !b ? sign | INFINITE : sign;
    }
    int32_t exponent, other;
    a = unpack(a, &exponent);
    b = unpack(b, &other);
    exponent += 127 - other;
    if (a < b) {
        a <<= 1;
        exponent--;
    }
    uint32_t digits = 0;
    for (int place = 0; place < 25; place++, a <<= 1) {
        digits <<= 1;
        if (a >= b) {
            a -= b;
            digits++;
        }
    }
    return pack(sign, exponent, digits << 7 | (a != 0));
}

Bits general_root(Bits a) {
    if (!(a << 1) || a == INFINITE) return a;
    if (a > INFINITE) return NOT_A_NUMBER;
    int32_t exponent;
    uint32_t rest = unpack(a, &exponent) << 1, twice_root = 0;
    if (!(exponent & 1)) rest <<= 1;
    /* A digit is one if twice the root so far, plus the digit, goes into the rest. */
    for (uint32_t digit = 1u << 24; digit; digit >>= 1, rest <<= 1) {
        if (rest >= twice_root + digit) {
            rest -= twice_root + digit;
            twice_root += 2 * digit;
        }
    }
    return pack(0, (exponent + 127) >> 1, twice_root << 6 | (rest != 0));
}

INLINE int unordered(Bits a, Bits b) { return a << 1 > INFINITE << 1 || b << 1 > INFINITE << 1; }
/* An integer that sorts as the float does, with the two zeros alike. */
INLINE int32_t rank(Bits a) { return a & SIGN ? (int32_t)(SIGN - a) : (int32_t)a; }

int __aeabi_fcmpun(Bits a, Bits b) { return unordered(a, b); }
int __aeabi_fcmpeq(Bits a, Bits b) { return rank(a) == rank(b) && !unordered(a, b); }
int __aeabi_fcmplt(Bits a, Bits b) { return rank(a) < rank(b) && !unordered(a, b); }
int __aeabi_fcmple(Bits a, Bits b) { return rank(a) <= rank(b) && !unordered(a, b); }
int __aeabi_fcmpgt(Bits a, Bits b) { return rank(a) > rank(b) && !unordered(a, b); }
int __aeabi_fcmpge(Bits a, Bits b) { return rank(a) >= rank(b) && !unordered(a, b); }

Bits __aeabi_ui2f(uint32_t whole) {
    if (!whole) return 0;
    int32_t exponent = 158;
#pragma GCC unroll 5
    for (int step = 16; step; step >>= 1) {
        if (!(whole >> (32 - step))) {
            whole <<= step;
            exponent -= step;
        }
    }
    return pack(0, exponent, whole);
}

Bits __aeabi_i2f(int32_t whole) { return whole < 0 ? SIGN | __aeabi_ui2f(0u - whole) : __aeabi_ui2f(whole); }

/* C leaves a value out of range undefined, and chip functions test for one before they convert. */
uint32_t __aeabi_f2uiz(Bits a) {
    uint32_t shift = 158 - (a << 1 >> 24);
    return shift < 32 ? (a << 8 | SIGN) >> shift : 0;
}

int32_t __aeabi_f2iz(Bits a) { return a & SIGN ? 0u - __aeabi_f2uiz(a) : __aeabi_f2uiz(a); }
