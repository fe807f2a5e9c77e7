/* CTR_DRBG, on an AES-256 that is written from its definition and shares nothing with the kernels.
 */
#include "drbg.h"

#include <string.h>

#define AES_ROUNDS     14
#define BLOCK_BYTES    16
#define KEY_BYTES      32
#define WORD_BYTES     4
#define SCHEDULE_BYTES (BLOCK_BYTES * (AES_ROUNDS + 1))

/* FIPS 197, 4.2: multiplication by x. */
static uint8_t times_x(unsigned a) {
    const unsigned reduction = (a & 0x80) != 0 ? 0x1b : 0;
    return (uint8_t)((a << 1) ^ reduction);
}

static uint8_t gf_multiply(uint8_t a, uint8_t b) {
    uint8_t product = 0;
    while (b != 0) {
        if (b & 1) {
            product ^= a;
        }
        a = times_x(a);
        b >>= 1;
    }
    return product;
}

/* FIPS 197, 5.1.1: the S-box, which is the inverse a^254 followed by an affine map. */
static uint8_t substitute(uint8_t a) {
    /* 254 = 2 + 4 + ... + 128. */
    uint8_t inverse = 1;
    for (unsigned i = 0; i < 7; i++) {
        a = gf_multiply(a, a);
        inverse = gf_multiply(inverse, a);
    }
    /* With two copies of the byte side by side, a shift gives a rotation in the low byte. */
    const unsigned twice = inverse * 0x101u;
    return (uint8_t)(twice ^ (twice >> 4) ^ (twice >> 5) ^ (twice >> 6) ^ (twice >> 7) ^ 0x63);
}

/* FIPS 197, 5.2: KeyExpansion for a 256-bit key, a byte at a time. */
static void expand_key(const uint8_t key[KEY_BYTES], uint8_t schedule[SCHEDULE_BYTES]) {
    memcpy(schedule, key, KEY_BYTES);
    for (unsigned i = KEY_BYTES; i < SCHEDULE_BYTES; i++) {
        /* The schedule grows in groups of eight words. Words 0 and 4 of a group are special. */
        const unsigned word = i % KEY_BYTES / WORD_BYTES;
        const unsigned byte = i % WORD_BYTES;
        const uint8_t *previous_word = &schedule[i - byte - WORD_BYTES];
        uint8_t term = previous_word[byte];
        if (word == 0) {
            /* Apply RotWord and SubWord, and add the round constant to the first byte. */
            term = substitute(previous_word[(byte + 1) % WORD_BYTES]);
            if (byte == 0) {
                term ^= (uint8_t)(1u << (i / KEY_BYTES - 1));
            }
        } else if (word == 4) {
            term = substitute(term);
        }
        schedule[i] = schedule[i - KEY_BYTES] ^ term;
    }
}

/* FIPS 197, 5.1.4: AddRoundKey. */
static void add_round_key(uint8_t block[BLOCK_BYTES], const uint8_t round_key[BLOCK_BYTES]) {
    for (unsigned i = 0; i < BLOCK_BYTES; i++) {
        block[i] ^= round_key[i];
    }
}

/* FIPS 197, 5.1.1 and 5.1.2: SubBytes and ShiftRows. Byte i is in row i % 4 and column i / 4. */
static void substitute_and_shift_rows(uint8_t block[BLOCK_BYTES]) {
    uint8_t before[BLOCK_BYTES];
    memcpy(before, block, BLOCK_BYTES);
    for (unsigned i = 0; i < BLOCK_BYTES; i++) {
        const unsigned row = i % 4;
        block[i] = substitute(before[(i + 4 * row) % BLOCK_BYTES]);
    }
}

/* FIPS 197, 5.1.3: MixColumns. Row r becomes 2 (s[r] + s[r+1]) + s[r+1] + s[r+2] + s[r+3]. */
static void mix_columns(uint8_t block[BLOCK_BYTES]) {
    for (unsigned column = 0; column < 4; column++) {
        uint8_t s[4];
        memcpy(s, &block[4 * column], sizeof s);
        for (unsigned row = 0; row < 4; row++) {
            const uint8_t next = s[(row + 1) % 4];
            const uint8_t doubled = times_x(s[row] ^ next);
            block[4 * column + row] = doubled ^ next ^ s[(row + 2) % 4] ^ s[(row + 3) % 4];
        }
    }
}

/* FIPS 197, 5.1: Cipher, in place. */
static void encrypt_block(const uint8_t key[KEY_BYTES], uint8_t block[BLOCK_BYTES]) {
    uint8_t schedule[SCHEDULE_BYTES];
    expand_key(key, schedule);
    add_round_key(block, schedule);
    for (unsigned round = 1; round <= AES_ROUNDS; round++) {
        substitute_and_shift_rows(block);
        if (round < AES_ROUNDS) {
            mix_columns(block);
        }
        add_round_key(block, &schedule[BLOCK_BYTES * round]);
    }
}

/* Adds 1 to a big-endian counter. */
static void increment(uint8_t counter[BLOCK_BYTES]) {
    for (int i = BLOCK_BYTES - 1; i >= 0; i--) {
        counter[i]++;
        if (counter[i] != 0) {
            return;
        }
    }
}

/* Encrypts the next values of the counter. What is left of the last block is dropped. */
static void keystream(drbg *generator, uint8_t *out, size_t size) {
    for (size_t done = 0; done < size; done += BLOCK_BYTES) {
        increment(generator->counter);
        uint8_t block[BLOCK_BYTES];
        memcpy(block, generator->counter, BLOCK_BYTES);
        encrypt_block(generator->key, block);
        const size_t left = size - done;
        memcpy(out + done, block, left < BLOCK_BYTES ? left : BLOCK_BYTES);
    }
}

/* SP 800-90A, 10.2.1.2: CTR_DRBG_Update. */
static void update(drbg *generator, const uint8_t data[DRBG_SEED_BYTES]) {
    uint8_t next[DRBG_SEED_BYTES];
    keystream(generator, next, sizeof next);
    for (unsigned i = 0; i < sizeof next; i++) {
        next[i] ^= data[i];
    }
    memcpy(generator->key, next, KEY_BYTES);
    memcpy(generator->counter, next + KEY_BYTES, BLOCK_BYTES);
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
