#include "drbg.h"

#include <string.h>

#define AES_ROUNDS 14

/* FIPS 197, 4.2: multiplication by x. */
static uint8_t times_x(unsigned a) {
    return (uint8_t)(a << 1 ^ (a >> 7) * 0x1b);
}

static uint8_t gf_multiply(uint8_t a, uint8_t b) {
    uint8_t product = 0;
    for (; b != 0; b >>= 1, a = times_x(a)) {
        if (b & 1) {
            product ^= a;
        }
    }
    return product;
}

/* FIPS 197, 5.1.1: the S-box from its definition, the inverse a^254 and then an affine map. */
static uint8_t substitute(uint8_t a) {
    uint8_t inverse = 1;
    for (unsigned i = 0; i < 7; i++) {
        a = gf_multiply(a, a);
        inverse = gf_multiply(inverse, a);
    }
    const unsigned twice = inverse * 0x101u; /* a shift of this is a rotation */
    return (uint8_t)(twice ^ twice >> 4 ^ twice >> 5 ^ twice >> 6 ^ twice >> 7 ^ 0x63);
}

/* FIPS 197, 5.2: KeyExpansion for a 256-bit key, a byte at a time. */
static void expand_key(const uint8_t key[32], uint8_t schedule[16 * (AES_ROUNDS + 1)]) {
    memcpy(schedule, key, 32);
    for (unsigned i = 32; i < 16 * (AES_ROUNDS + 1); i++) {
        const unsigned place = i % 32;
        uint8_t term = schedule[i - 4];
        if (place < 4) {
            term = substitute(schedule[i - place - 4 + (place + 1) % 4]);
        } else if (place / 4 == 4) {
            term = substitute(term);
        }
        if (place == 0) {
            term ^= (uint8_t)(1u << (i / 32 - 1));
        }
        schedule[i] = schedule[i - 32] ^ term;
    }
}

/* FIPS 197, 5.1: Cipher, in place. Byte i is in row i % 4 and column i / 4. */
static void encrypt_block(const uint8_t key[32], uint8_t block[16]) {
    uint8_t schedule[16 * (AES_ROUNDS + 1)];
    expand_key(key, schedule);
    for (unsigned round = 0; round < AES_ROUNDS; round++) {
        uint8_t shifted[16];
        for (unsigned i = 0; i < 16; i++) {
            const unsigned from = (i + 4 * (i % 4)) % 16;
            shifted[i] = substitute(block[from] ^ schedule[16 * round + from]);
        }
        for (unsigned i = 0; i < 16; i++) {
            const uint8_t *column = &shifted[i - i % 4];
            const uint8_t below = column[(i + 1) % 4];
            const uint8_t mixed =
                times_x(shifted[i] ^ below) ^ below ^ column[(i + 2) % 4] ^ column[(i + 3) % 4];
            block[i] = round + 1 < AES_ROUNDS ? mixed : shifted[i] ^ schedule[16 * AES_ROUNDS + i];
        }
    }
}

/* Encrypts the next values of the big-endian counter, and drops the rest of the last block. */
static void keystream(drbg *generator, uint8_t *out, size_t size) {
    for (size_t done = 0; done < size; done += 16) {
        for (int i = 15; i >= 0 && ++generator->counter[i] == 0; i--) {
        }
        uint8_t block[16];
        memcpy(block, generator->counter, 16);
        encrypt_block(generator->key, block);
        memcpy(out + done, block, size - done < 16 ? size - done : 16);
    }
}

/* SP 800-90A, 10.2.1.2: CTR_DRBG_Update. */
static void update(drbg *generator, const uint8_t data[DRBG_SEED_BYTES]) {
    uint8_t next[DRBG_SEED_BYTES];
    keystream(generator, next, sizeof next);
    for (unsigned i = 0; i < sizeof next; i++) {
        next[i] ^= data[i];
    }
    memcpy(generator->key, next, 32);
    memcpy(generator->counter, next + 32, 16);
}

drbg drbg_start(const uint8_t seed[DRBG_SEED_BYTES]) {
    drbg generator = {{0}, {0}};
    update(&generator, seed);
    return generator;
}

void drbg_draw(drbg *generator, uint8_t *out, size_t size) {
    const uint8_t no_data[DRBG_SEED_BYTES] = {0};
    keystream(generator, out, size);
    update(generator, no_data);
}
