/* Samples polynomials from seeds (FIPS 204, 7.3). Each rejection sampler returns false if it
 * reaches its loop bound.
 */
#ifndef PQCHA_DSA_SAMPLE_H
#define PQCHA_DSA_SAMPLE_H

#include "../keccak/sponge.h"
#include "encode.h"
#include "ring.h"

/* The number of steps that use up one SHAKE128 block. A step takes two candidates of 24 bits. */
#define UNIFORM_STEPS (SHAKE128_RATE * 64 / 48)

/* FIPS 204, Algorithm 14: CoeffFromThreeBytes, on two candidates. The accepted ones go into the
 * gearbox `out`. Returns true if that completes a pair, which is then in `two`. */
static inline bool accept_uniform(uint64_t fields, gearbox *out, pair *two) {
    HLS_INLINE
    pair accepted = 0;
    unsigned count = 0;
    HLS_UNROLL
    for (unsigned at = 2; at > 0; at--) {
        HLS_UNROLL_BODY
        const uint32_t candidate = field_of(fields, at - 1, 24) & COEFFICIENT_MASK;
        accepted = candidate < Q ? accepted << 32 | candidate : accepted;
        count += candidate < Q;
    }
    return fill_word(out, accepted, 32 * count, two);
}

/* Says whether a whole polynomial has been sampled. It wipes `progress`, which may hold one more
 * coefficient. */
static inline bool finish_sampling(gearbox *progress) {
    HLS_INLINE
    const bool is_complete = progress->next == PAIRS;
    gearbox_wipe(progress);
    return is_complete;
}

/* Continues to sample the polynomial a, from the SHAKE128 block in `lanes`. `progress` records how
 * far the sampling has come. */
static inline void store_uniform(const uint64_t lanes[KECCAK_LANES], pair a[PAIRS],
                                 gearbox *progress) {
    HLS_MODULE
    gearbox in, out = *progress;
    gearbox_start(&in);
    for (unsigned step = 0; step < UNIFORM_STEPS && out.next < PAIRS; step++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 28)
        pair two;
        if (accept_uniform(take_bits(&in, lanes, 48), &out, &two)) {
            a[out.next++] = two;
        }
    }
    *progress = out;
}

/* Samples a polynomial a as store_uniform does, but adds a * b to sum and does not store a. If
 * `fresh`, the product replaces sum. */
static inline void multiply_uniform(const uint64_t lanes[KECCAK_LANES], pair sum[PAIRS],
                                    const pair b[PAIRS], bool fresh, gearbox *progress) {
    HLS_MODULE
    gearbox in, out = *progress;
    gearbox_start(&in);
    for (unsigned step = 0; step < UNIFORM_STEPS && out.next < PAIRS; step++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 28)
        const pair old = sum[out.next], factor = b[out.next];
        pair two;
        if (accept_uniform(take_bits(&in, lanes, 48), &out, &two)) {
            sum[out.next++] = multiply_pairs(fresh ? 0 : old, two, factor);
        }
    }
    *progress = out;
}

/* FIPS 204, Algorithms 30 and 32: RejNTTPoly(rho || column || row), an entry of ExpandA. */
static inline bool sample_matrix_entry(sponge *hash, const uint64_t rho[SEED_WORDS], unsigned row,
                                       unsigned column, pair a_hat[PAIRS]) {
    HLS_INLINE
    shake_seed(hash, SHAKE128_RATE, rho, SEED_WORDS, column | row << 8, 2);
    gearbox progress;
    gearbox_start(&progress);
    for (unsigned block = 0; block < MAX_MATRIX_BLOCKS && progress.next < PAIRS; block++) {
        HLS_TRIPS(5, 6)
        sponge_next_block(hash);
        store_uniform(hash->lanes, a_hat, &progress);
    }
    return finish_sampling(&progress);
}

/* Adds the product of a row of ExpandA and the vector b to sum. If `fresh`, the product replaces
 * sum. No entry of the matrix is stored. */
static inline bool multiply_matrix_row(sponge *hash, const uint64_t rho[SEED_WORDS], unsigned row,
                                       pair b[COLUMNS][PAIRS], pair sum[PAIRS], bool fresh) {
    HLS_INLINE
    for (unsigned column = 0; column < COLUMNS; column++) {
        shake_seed(hash, SHAKE128_RATE, rho, SEED_WORDS, column | row << 8, 2);
        gearbox progress;
        gearbox_start(&progress);
        for (unsigned block = 0; block < MAX_MATRIX_BLOCKS && progress.next < PAIRS; block++) {
            HLS_TRIPS(5, 6)
            sponge_next_block(hash);
            multiply_uniform(hash->lanes, sum, b[column], fresh && column == 0, &progress);
        }
        if (!finish_sampling(&progress)) {
            return false;
        }
    }
    return true;
}

/* FIPS 204, Algorithm 15: CoeffFromHalfByte. It continues to sample f from the SHAKE256 block in
 * `lanes`, and `progress` records how far the sampling has come. The time shows which candidates
 * are rejected, but that says nothing about those that are kept. */
static inline void store_small(const uint64_t lanes[KECCAK_LANES], pair f[PAIRS],
                               gearbox *progress) {
    HLS_MODULE
    gearbox in, out = *progress;
    gearbox_start(&in);
    for (unsigned step = 0; step < 8 * SHAKE256_RATE && out.next < PAIRS; step++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 136)
        const uint64_t byte = take_bits(&in, lanes, 8);
        pair accepted = 0;
        unsigned count = 0;
        HLS_UNROLL
        for (unsigned at = 2; at > 0; at--) {
            HLS_UNROLL_BODY
            const uint32_t nibble = field_of(byte, at - 1, 4);
#if ETA == 2
            /* This is floor(nibble / 5), for a nibble below 15. */
            const uint32_t fives = nibble * 13 >> 6;
            const uint32_t is_kept = is_below(nibble, 15), offset = nibble - 5 * fives;
#else
            const uint32_t is_kept = is_below(nibble, 9), offset = nibble;
#endif
            accepted = is_kept ? accepted << 32 | field_subtract(ETA, offset) : accepted;
            count += is_kept;
        }
        put_bits(&out, f, accepted, 32 * count);
    }
    *progress = out;
}

/* FIPS 204, Algorithms 31 and 33: RejBoundedPoly(rho' || index), an entry of s1 || s2. */
static inline bool sample_secret(sponge *hash, const uint64_t seed[LONG_SEED_WORDS], unsigned index,
                                 pair s[PAIRS]) {
    HLS_INLINE
    shake_seed(hash, SHAKE256_RATE, seed, LONG_SEED_WORDS, index, 2);
    gearbox progress;
    gearbox_start(&progress);
    for (unsigned block = 0; block < MAX_SECRET_BLOCKS && progress.next < PAIRS; block++) {
        HLS_TRIPS(1, 4)
        sponge_next_block(hash);
        store_small(hash->lanes, s, &progress);
    }
    return finish_sampling(&progress);
}

/* FIPS 204, Algorithm 34: an entry of ExpandMask, in (-gamma1, gamma1]. `index` is below 2^16. The
 * output of SHAKE passes through `stream`. */
static inline void sample_mask(sponge *hash, const uint64_t seed[LONG_SEED_WORDS], unsigned index,
                               pair y[PAIRS], uint64_t stream[POLY_WORDS(Z_BITS)]) {
    HLS_INLINE
    shake_seed(hash, SHAKE256_RATE, seed, LONG_SEED_WORDS, index, 2);
    sponge_squeeze(hash, stream, POLY_WORDS(Z_BITS));
    decode_signed(stream, GAMMA1, Z_BITS, ANY_NORM, y);
}

/* FIPS 204, Algorithm 29: SampleInBall.
 *
 * Its time depends on the challenge hash. That is the output of a hash function, and for the
 * accepted attempt it is public. Each step may read what the step before has written, so the loop
 * is not pipelined. */
static inline bool sample_challenge(sponge *hash, const uint64_t seed[CHALLENGE_WORDS],
                                    pair c[PAIRS]) {
    HLS_INLINE
    for (unsigned i = 0; i < PAIRS; i++) {
        HLS_PIPELINE
        c[i] = 0;
    }
    shake_seed(hash, SHAKE256_RATE, seed, CHALLENGE_WORDS, 0, 0);
    sponge_next_block(hash);
    uint64_t signs = hash->lanes[0];
    unsigned at = 8; /* the next byte of the block */
    unsigned i = N - TAU;
    for (unsigned used = 8; used < MAX_CHALLENGE_BYTES && i < N; used++) {
        HLS_TRIPS(39, 264)
        if (at == 8 * SHAKE256_RATE) {
            sponge_next_block(hash);
            at = 0;
        }
        const unsigned j = (unsigned)(hash->lanes[at >> 3] >> 8 * (at & 7)) & 0xff;
        at++;
        if (j <= i) {
            set_coefficient(c, i++, lane(c[j >> 1], j & 1));
            set_coefficient(c, j, 1 + ((Q - 2) & (0 - (uint32_t)(signs & 1))));
            signs >>= 1;
        }
    }
    return i == N;
}

#endif
