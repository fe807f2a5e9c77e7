/* Products in the NTT domain (FIPS 203, 4.3.1).
 *
 * One factor of every product arrives as 12-bit fields: the matrix comes from SHAKE128, and t and s
 * come from a key. These fields go straight into the multipliers, and are never stored as a
 * polynomial.
 */
#ifndef PQCHA_KEM_MULTIPLY_H
#define PQCHA_KEM_MULTIPLY_H

#include <stdbool.h>

#include "../bits.h"
#include "../keccak/sponge.h"
#include "quad.h"
#include "zetas.h"

/* FIPS 203, Algorithms 11 and 12: returns quad i of sum + a * b. The quad holds two polynomials of
 * degree 1, whose moduli are X^2 - gamma and X^2 + gamma. Each argument of reduce is at most 2(q -
 * 1)^2 + q - 1. */
static inline quad multiply_quads(quad sum, quad a, quad b, unsigned i) {
    HLS_INLINE
    quad result = 0;
    HLS_UNROLL
    for (unsigned at = 0; at < 4; at += 2) {
        HLS_UNROLL_BODY
        const coefficient gamma = at == 0 ? ZETAS[64 + i] : (coefficient)(Q - ZETAS[64 + i]);
        const coefficient a0 = lane(a, at), a1 = lane(a, at + 1);
        const coefficient b0 = lane(b, at), b1 = lane(b, at + 1);
        const uint32_t even = wide_product(a0, b0) + wide_product(a1, field_multiply(b1, gamma));
        const uint32_t odd = wide_product(a0, b1) + wide_product(a1, b0);
        result |= in_lane(reduce(lane(sum, at) + even), at);
        result |= in_lane(reduce(lane(sum, at + 1) + odd), at + 1);
    }
    return result;
}

/* FIPS 203, Algorithm 6: ByteDecode_12 of four fields. A field in [q, 4096) is reduced. */
static inline quad reduce_fields(uint64_t fields) {
    HLS_INLINE
    quad four = 0;
    HLS_UNROLL
    for (unsigned at = 0; at < 4; at++) {
        HLS_UNROLL_BODY
        four |= in_lane(reduce_once(field_of(fields, at, 12)), at);
    }
    return four;
}

/* FIPS 203, Algorithm 7, lines 8 to 15: rejection sampling on four 12-bit fields. It returns those
 * that are below q in the lowest lanes, and their number in `count`. */
static inline quad accept_fields(uint64_t fields, unsigned *count) {
    HLS_INLINE
    quad accepted = 0;
    *count = 0;
    HLS_UNROLL
    for (unsigned at = 4; at > 0; at--) {
        HLS_UNROLL_BODY
        const uint32_t candidate = field_of(fields, at - 1, 12);
        accepted = candidate < Q ? accepted << 16 | candidate : accepted;
        *count += candidate < Q;
    }
    return accepted;
}

/* Continues sum += a * b, or sum = a * b if `fresh`. `progress` records how far the product has
 * come.
 *
 * If `is_sampled`, `words` is the next SHAKE128 block from which a is sampled. Otherwise `words` is
 * the encoding of all of a. */
static inline void multiply_fields(quad sum[QUADS], const uint64_t words[], const quad b[QUADS],
                                   bool fresh, bool is_sampled, gearbox *progress) {
    HLS_MODULE
    const unsigned groups = is_sampled ? SHAKE128_RATE * 64 / 48 : QUADS;
    gearbox in, out = *progress;
    gearbox_start(&in);
    for (unsigned group = 0; group < groups && out.next < QUADS; group++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 64)
        const unsigned i = out.next;
        const quad old = sum[i], factor = b[i];
        const uint64_t fields = take_bits(&in, words, 4 * 12);
        unsigned count = 4;
        const quad some = is_sampled ? accept_fields(fields, &count) : reduce_fields(fields);
        quad a;
        if (fill_word(&out, some, 16 * count, &a)) {
            sum[i] = multiply_quads(fresh ? 0 : old, a, factor, i);
            out.next++;
        }
    }
    *progress = out;
}

/* Adds ByteDecode_12(words) * b to sum. If `fresh`, the product replaces sum. */
static inline void multiply_encoded(quad sum[QUADS], const uint64_t words[], const quad b[QUADS],
                                    bool fresh) {
    HLS_INLINE
    gearbox progress;
    gearbox_start(&progress);
    multiply_fields(sum, words, b, fresh, false, &progress);
}

/* Adds a * b to sum, where a is the matrix entry SampleNTT(rho || column || row) of FIPS 203,
 * Algorithm 7. If `fresh`, the product replaces sum. Returns false if the loop bound is reached. */
static inline bool multiply_matrix_entry(sponge *hash, quad sum[QUADS],
                                         const uint64_t rho[SEED_WORDS], unsigned row,
                                         unsigned column, const quad b[QUADS], bool fresh) {
    HLS_INLINE
    shake_seed(hash, SHAKE128_RATE, rho, SEED_WORDS, column | row << 8, 2);
    gearbox progress;
    gearbox_start(&progress);
    for (unsigned block = 0; block < MAX_MATRIX_BLOCKS && progress.next < QUADS; block++) {
        HLS_TRIPS(3, 5)
        sponge_next_block(hash);
        multiply_fields(sum, hash->lanes, b, fresh, true, &progress);
    }
    const bool is_complete = progress.next == QUADS;
    gearbox_wipe(&progress);
    return is_complete;
}

#endif
