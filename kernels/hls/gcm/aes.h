/* AES-256 encryption (FIPS 197). A column is a word with its first row in the lowest byte.
 *
 * The S-box is a ROM in hardware. On a CPU its look-ups are not constant-time.
 */
#ifndef PQCHA_GCM_AES_H
#define PQCHA_GCM_AES_H

#include <stdint.h>

#include "../directives.h"

#define ROUNDS    14
#define KEY_WORDS 4

/* A block of 16 bytes as it lies in device memory, in two little-endian words. */
typedef struct {
    uint64_t low, high;
} block;

/* The round keys. Each column has a RAM of its own, so that a round reads its key in one cycle. */
typedef struct {
    uint32_t c0[ROUNDS + 1], c1[ROUNDS + 1], c2[ROUNDS + 1], c3[ROUNDS + 1];
} round_keys;

/* FIPS 197, 5.1.1: the S-box, which is the inverse in GF(2^8) followed by an affine map. */
static const uint8_t SBOX[256] = {
    0x63, 0x7c, 0x77, 0x7b, 0xf2, 0x6b, 0x6f, 0xc5, 0x30, 0x01, 0x67, 0x2b, 0xfe, 0xd7, 0xab, 0x76,
    0xca, 0x82, 0xc9, 0x7d, 0xfa, 0x59, 0x47, 0xf0, 0xad, 0xd4, 0xa2, 0xaf, 0x9c, 0xa4, 0x72, 0xc0,
    0xb7, 0xfd, 0x93, 0x26, 0x36, 0x3f, 0xf7, 0xcc, 0x34, 0xa5, 0xe5, 0xf1, 0x71, 0xd8, 0x31, 0x15,
    0x04, 0xc7, 0x23, 0xc3, 0x18, 0x96, 0x05, 0x9a, 0x07, 0x12, 0x80, 0xe2, 0xeb, 0x27, 0xb2, 0x75,
    0x09, 0x83, 0x2c, 0x1a, 0x1b, 0x6e, 0x5a, 0xa0, 0x52, 0x3b, 0xd6, 0xb3, 0x29, 0xe3, 0x2f, 0x84,
    0x53, 0xd1, 0x00, 0xed, 0x20, 0xfc, 0xb1, 0x5b, 0x6a, 0xcb, 0xbe, 0x39, 0x4a, 0x4c, 0x58, 0xcf,
    0xd0, 0xef, 0xaa, 0xfb, 0x43, 0x4d, 0x33, 0x85, 0x45, 0xf9, 0x02, 0x7f, 0x50, 0x3c, 0x9f, 0xa8,
    0x51, 0xa3, 0x40, 0x8f, 0x92, 0x9d, 0x38, 0xf5, 0xbc, 0xb6, 0xda, 0x21, 0x10, 0xff, 0xf3, 0xd2,
    0xcd, 0x0c, 0x13, 0xec, 0x5f, 0x97, 0x44, 0x17, 0xc4, 0xa7, 0x7e, 0x3d, 0x64, 0x5d, 0x19, 0x73,
    0x60, 0x81, 0x4f, 0xdc, 0x22, 0x2a, 0x90, 0x88, 0x46, 0xee, 0xb8, 0x14, 0xde, 0x5e, 0x0b, 0xdb,
    0xe0, 0x32, 0x3a, 0x0a, 0x49, 0x06, 0x24, 0x5c, 0xc2, 0xd3, 0xac, 0x62, 0x91, 0x95, 0xe4, 0x79,
    0xe7, 0xc8, 0x37, 0x6d, 0x8d, 0xd5, 0x4e, 0xa9, 0x6c, 0x56, 0xf4, 0xea, 0x65, 0x7a, 0xae, 0x08,
    0xba, 0x78, 0x25, 0x2e, 0x1c, 0xa6, 0xb4, 0xc6, 0xe8, 0xdd, 0x74, 0x1f, 0x4b, 0xbd, 0x8b, 0x8a,
    0x70, 0x3e, 0xb5, 0x66, 0x48, 0x03, 0xf6, 0x0e, 0x61, 0x35, 0x57, 0xb9, 0x86, 0xc1, 0x1d, 0x9e,
    0xe1, 0xf8, 0x98, 0x11, 0x69, 0xd9, 0x8e, 0x94, 0x9b, 0x1e, 0x87, 0xe9, 0xce, 0x55, 0x28, 0xdf,
    0x8c, 0xa1, 0x89, 0x0d, 0xbf, 0xe6, 0x42, 0x68, 0x41, 0x99, 0x2d, 0x0f, 0xb0, 0x54, 0xbb, 0x16,
};

/* Returns one column after ShiftRows and SubBytes. Its rows 0 to 3 come from the columns a, b, c
 * and d, in that order. */
static inline uint32_t substitute(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    HLS_INLINE
    return (uint32_t)SBOX[a & 255] | (uint32_t)SBOX[b >> 8 & 255] << 8 |
           (uint32_t)SBOX[c >> 16 & 255] << 16 | (uint32_t)SBOX[d >> 24] << 24;
}

/* Rotates a column, so that each byte moves up by `rows` rows. */
static inline uint32_t rows_up(uint32_t column, unsigned rows) {
    HLS_INLINE
    return column >> 8 * rows | column << (32 - 8 * rows);
}

/* FIPS 197, 5.1.3: MixColumns on one column. Row r becomes 2 (s[r] + s[r+1]) + s[r+1] + s[r+2] +
 * s[r+3]. */
static inline uint32_t mix(uint32_t column) {
    HLS_INLINE
    const uint32_t next = rows_up(column, 1), pairs = column ^ next;
    const uint32_t carries = pairs >> 7 & 0x01010101;
    const uint32_t reduction = carries << 4 | carries << 3 | carries << 1 | carries;
    return (pairs << 1 & 0xfefefefe) ^ reduction ^ next ^ rows_up(pairs, 2);
}

/* FIPS 197, Algorithm 2: KeyExpansion, one round key at a time. */
static inline void expand_key(round_keys *keys, const uint64_t key[KEY_WORDS]) {
    HLS_INLINE
    for (unsigned round = 0; round < 2; round++) {
        keys->c0[round] = (uint32_t)key[2 * round];
        keys->c1[round] = (uint32_t)(key[2 * round] >> 32);
        keys->c2[round] = (uint32_t)key[2 * round + 1];
        keys->c3[round] = (uint32_t)(key[2 * round + 1] >> 32);
    }
    uint32_t word = (uint32_t)(key[3] >> 32);
    for (unsigned round = 2; round <= ROUNDS; round++) {
        word = substitute(word, word, word, word);
        word = round & 1 ? word : rows_up(word, 1) ^ 1u << (round / 2 - 1);
        keys->c0[round] = word ^= keys->c0[round - 2];
        keys->c1[round] = word ^= keys->c1[round - 2];
        keys->c2[round] = word ^= keys->c2[round - 2];
        keys->c3[round] = word ^= keys->c3[round - 2];
    }
}

/* FIPS 197, Algorithm 1: Cipher, in place. */
static void aes_encrypt(const round_keys *keys, block *text) {
    HLS_MODULE
    uint32_t a = (uint32_t)text->low ^ keys->c0[0], b = (uint32_t)(text->low >> 32) ^ keys->c1[0];
    uint32_t c = (uint32_t)text->high ^ keys->c2[0], d = (uint32_t)(text->high >> 32) ^ keys->c3[0];
    for (unsigned round = 1; round <= ROUNDS; round++) {
        HLS_PIPELINE
        const uint32_t e = substitute(a, b, c, d), f = substitute(b, c, d, a);
        const uint32_t g = substitute(c, d, a, b), h = substitute(d, a, b, c);
        a = (round < ROUNDS ? mix(e) : e) ^ keys->c0[round];
        b = (round < ROUNDS ? mix(f) : f) ^ keys->c1[round];
        c = (round < ROUNDS ? mix(g) : g) ^ keys->c2[round];
        d = (round < ROUNDS ? mix(h) : h) ^ keys->c3[round];
    }
    text->low = (uint64_t)b << 32 | a;
    text->high = (uint64_t)d << 32 | c;
}

#endif
