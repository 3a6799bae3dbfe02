/* The block copies and fills that compilers call. */
#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) Word;

/* The empty statement keeps a compiler from turning a loop back into a call of the function that it is in. */
#define STAYS_A_LOOP() __asm__ volatile("")

void *memcpy(void *target, const void *source, size_t size) {
    uint8_t *to = target;
    const uint8_t *from = source;
    if (!(((uintptr_t)to | (uintptr_t)from) & 3)) {
        for (; size >= 4; size -= 4, to += 4, from += 4) {
            *(Word *)to = *(const Word *)from;
            STAYS_A_LOOP();
        }
    }
    while (size--) {
        *to++ = *from++;
        STAYS_A_LOOP();
    }
    return target;
}

void *memmove(void *target, const void *source, size_t size) {
    if ((uintptr_t)target - (uintptr_t)source >= size) return memcpy(target, source, size);
    while (size--) {
        ((uint8_t *)target)[size] = ((const uint8_t *)source)[size];
        STAYS_A_LOOP();
    }
    return target;
}

void *memset(void *target, int value, size_t size) {
    uint8_t *to = target;
    for (; size && (uintptr_t)to & 3; size--) {
        *to++ = value;
        STAYS_A_LOOP();
    }
    Word word = (uint8_t)value * 0x01010101u;
    for (; size >= 32; size -= 32, to += 32) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            ((Word *)to)[i] = word;
            STAYS_A_LOOP();
        }
    }
    for (; size >= 4; size -= 4, to += 4) {
        *(Word *)to = word;
        STAYS_A_LOOP();
    }
    while (size--) {
        *to++ = value;
        STAYS_A_LOOP();
    }
    return target;
}

#define FOR_EACH_ALIGNMENT(X) X() X(4) X(8)
#define AEABI(alignment) \
    void __aeabi_memcpy##alignment(void *to, const void *from, size_t size) { memcpy(to, from, size); } \
    void __aeabi_memmove##alignment(void *to, const void *from, size_t size) { memmove(to, from, size); } \
    void __aeabi_memset##alignment(void *to, size_t size, int value) { memset(to, value, size); } \
    void __aeabi_memclr##alignment(void *to, size_t size) { memset(to, 0, size); }
FOR_EACH_ALIGNMENT(AEABI)
