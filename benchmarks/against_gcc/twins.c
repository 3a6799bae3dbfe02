/* The programs of programs.py, as a careful student writes them in C: the same steps, with the same types. */
#include <avr/pgmspace.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static const int16_t SINE[64] PROGMEM = {
    0, 12, 25, 37, 49, 60, 71, 81, 90, 98, 106, 112, 117, 122, 125, 126, 127, 126, 125, 122, 117, 112,
    106, 98, 90, 81, 71, 60, 49, 37, 25, 12, 0, -12, -25, -37, -49, -60, -71, -81, -90, -98, -106, -112,
    -117, -122, -125, -126, -127, -126, -125, -122, -117, -112, -106, -98, -90, -81, -71, -60, -49, -37, -25, -12
};
static const uint8_t DAYS[12] PROGMEM = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

uint16_t gcd(uint16_t a, uint16_t b) {
    while (b != 0) {
        uint16_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

uint16_t collatz(uint32_t n) {
    uint16_t steps = 0;
    while (n != 1) {
        if (n % 2 == 0) n = n / 2;
        else n = 3 * n + 1;
        steps++;
    }
    return steps;
}

uint8_t digit_sum(uint32_t n) {
    uint8_t total = 0;
    while (n > 0) {
        total += n % 10;
        n /= 10;
    }
    return total;
}

int16_t count_primes(int16_t limit) {
    bool crossed[200] = {false};
    int16_t count = 0;
    for (int16_t n = 2; n < limit; n++) {
        if (!crossed[n]) {
            count++;
            for (int16_t multiple = n + n; multiple < limit; multiple += n) crossed[multiple] = true;
        }
    }
    return count;
}

uint16_t crc16(const uint8_t data[32]) {
    uint16_t crc = 0xFFFF;
    for (int16_t i = 0; i < 32; i++) {
        crc ^= (uint16_t)data[i] << 8;
        for (int16_t bit = 0; bit < 8; bit++) {
            if (crc & 0x8000) crc = (crc << 1) ^ 0x1021;
            else crc <<= 1;
        }
    }
    return crc;
}

int16_t bubble_sort(uint16_t seed) {
    int16_t values[16];
    for (int16_t i = 0; i < 16; i++) {
        seed = seed * 25173 + 13849;
        values[i] = seed;
    }
    for (int16_t i = 0; i < 15; i++) {
        for (int16_t j = 0; j < 15 - i; j++) {
            if (values[j] > values[j + 1]) {
                int16_t larger = values[j];
                values[j] = values[j + 1];
                values[j + 1] = larger;
            }
        }
    }
    return values[8];
}

uint16_t square_root(uint32_t n) {
    uint32_t root = 0, bit = 1ul << 30;
    while (bit > n) bit >>= 2;
    while (bit != 0) {
        if (n >= root + bit) {
            n -= root + bit;
            root = (root >> 1) + bit;
        } else {
            root >>= 1;
        }
        bit >>= 2;
    }
    return root;
}

uint8_t mandelbrot(int16_t cx, int16_t cy) {
    int16_t x = 0, y = 0;
    for (int16_t count = 0; count < 30; count++) {
        int32_t xx = (int32_t)x * x >> 12, yy = (int32_t)y * y >> 12;
        if (xx + yy > 4 << 12) return count;
        y = (int16_t)((int32_t)x * y >> 11) + cy;
        x = (int16_t)(xx - yy) + cx;
    }
    return 30;
}

int16_t draw_line(uint8_t screen[512], int16_t x0, int16_t y0, int16_t x1, int16_t y1) {
    int16_t dx = abs(x1 - x0), dy = -abs(y1 - y0);
    int16_t step_x = x0 < x1 ? 1 : -1, step_y = y0 < y1 ? 1 : -1;
    int16_t error = dx + dy, drawn = 0;
    while (true) {
        screen[(y0 >> 3) * 64 + x0] |= 1 << (y0 & 7);
        drawn++;
        if (x0 == x1 && y0 == y1) return drawn;
        int16_t twice = 2 * error;
        if (twice >= dy) {
            error += dy;
            x0 += step_x;
        }
        if (twice <= dx) {
            error += dx;
            y0 += step_y;
        }
    }
}

int16_t life(uint8_t grid[8][8]) {
    int16_t alive = 0;
    for (int16_t y = 0; y < 8; y++) {
        for (int16_t x = 0; x < 8; x++) {
            uint8_t neighbours = 0;
            for (int16_t dy = -1; dy < 2; dy++) {
                for (int16_t dx = -1; dx < 2; dx++) {
                    if (dx != 0 || dy != 0) neighbours += grid[(y + dy) & 7][(x + dx) & 7];
                }
            }
            if (neighbours == 3 || (neighbours == 2 && grid[y][x] == 1)) alive++;
        }
    }
    return alive;
}

int16_t smooth(const int16_t samples[32]) {
    int16_t peak = INT16_MIN;
    for (int16_t i = 2; i < 30; i++) {
        int16_t total = 0;
        for (int16_t k = -2; k < 3; k++) total += samples[i + k];
        if (total / 5 > peak) peak = total / 5; /* C's rounding, which is cheaper; the peak is above zero */
    }
    return peak;
}

uint16_t clock_face(uint32_t ms) {
    uint32_t seconds = ms / 1000, minutes = seconds / 60 % 60, hours = seconds / 3600 % 24;
    return hours * 100 + minutes;
}

uint16_t roll_dice(uint32_t seed) {
    uint16_t sixes = 0;
    for (int16_t roll = 0; roll < 20; roll++) {
        seed ^= seed << 13;
        seed ^= seed >> 17;
        seed ^= seed << 5;
        if ((uint16_t)seed % 6 == 5) sixes++;
    }
    return sixes;
}

int32_t dot_product(const int16_t a[16], const int16_t b[16]) {
    int32_t total = 0;
    for (int16_t i = 0; i < 16; i++) total += (int32_t)a[i] * b[i];
    return total;
}

uint32_t fibonacci(uint8_t n) {
    uint32_t a = 0, b = 1;
    for (uint8_t i = 0; i < n; i++) {
        uint32_t next = a + b;
        a = b;
        b = next;
    }
    return a;
}

int16_t find(const int16_t table[64], int16_t wanted) {
    int16_t low = 0, high = 63;
    while (low <= high) {
        int16_t middle = (low + high) / 2;
        if (table[middle] == wanted) return middle;
        if (table[middle] < wanted) low = middle + 1;
        else high = middle - 1;
    }
    return -1;
}

typedef struct {
    int16_t x, y, dx, dy;
} Ball;

uint8_t bounce(Ball balls[8]) {
    uint8_t hits = 0;
    for (int16_t i = 0; i < 8; i++) {
        Ball *ball = &balls[i];
        ball->dy += 1;
        ball->x += ball->dx;
        ball->y += ball->dy;
        if (ball->x < 0 || ball->x > 1270) {
            ball->dx = -ball->dx;
            hits++;
        }
        if (ball->y > 630) {
            ball->y = 630;
            ball->dy = -ball->dy * 3 >> 2;
            hits++;
        }
    }
    return hits;
}

static int16_t sine(uint8_t angle) { return pgm_read_word(&SINE[angle & 63]); }

uint8_t plasma_row(uint8_t row[64], uint8_t y, uint8_t time) {
    for (int16_t x = 0; x < 64; x++) {
        int16_t level = sine(x + time) + sine(x * 2 + y) + sine(y + time);
        row[x] = (level + 384) / 3;
    }
    return row[y & 63];
}

uint16_t day_of_year(uint16_t year, uint8_t month, uint8_t day) {
    uint16_t total = day;
    for (uint8_t earlier = 0; earlier < month - 1; earlier++) total += pgm_read_byte(&DAYS[earlier]);
    if (month > 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)) total++;
    return total;
}

uint8_t count_words(const uint8_t text[48]) {
    uint8_t words = 0;
    bool inside = false;
    for (int16_t i = 0; i < 48; i++) {
        uint8_t letter = text[i];
        bool is_letter = ('a' <= letter && letter <= 'z') || ('A' <= letter && letter <= 'Z');
        if (is_letter && !inside) words++;
        inside = is_letter;
    }
    return words;
}
