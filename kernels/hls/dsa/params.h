/* The parameters of ML-DSA (FIPS 204, section 4) and of Dilithium 3.1, which has a shorter tr and,
 * above level 2, a shorter challenge hash.
 *
 *   -DDSA_LEVEL=2|3|5   ML-DSA-44, -65 or -87
 *   -DFIPS=0|1          Dilithium 3.1, or FIPS 204
 *   -DPE_NAME=...       the top function
 */
#ifndef PQCHA_DSA_PARAMS_H
#define PQCHA_DSA_PARAMS_H

#if !defined(PE_NAME) || !defined(FIPS) || (FIPS != 0 && FIPS != 1)
#error "define PE_NAME, and FIPS as 0 or 1"
#endif

#define N            256
#define Q            8380417
#define DROPPED_BITS 13 /* d */

/* The matrix has ROWS = k and COLUMNS = l. HIGH_VALUES is (q - 1) / (2 gamma2). */
#if DSA_LEVEL == 2
#define ROWS        4
#define COLUMNS     4
#define ETA         2
#define TAU         39
#define LAMBDA      128
#define OMEGA       80
#define Z_BITS      18
#define HIGH_VALUES 44
#elif DSA_LEVEL == 3
#define ROWS        6
#define COLUMNS     5
#define ETA         4
#define TAU         49
#define LAMBDA      192
#define OMEGA       55
#define Z_BITS      20
#define HIGH_VALUES 16
#elif DSA_LEVEL == 5
#define ROWS        8
#define COLUMNS     7
#define ETA         2
#define TAU         60
#define LAMBDA      256
#define OMEGA       75
#define Z_BITS      20
#define HIGH_VALUES 16
#else
#error "define DSA_LEVEL as 2, 3 or 5"
#endif

#define BETA   (TAU * ETA)
#define GAMMA1 (1 << (Z_BITS - 1))
#define GAMMA2 ((Q - 1) / (2 * HIGH_VALUES))

/* The widths of the encoded coefficients of s1 and s2, t0, t1 and w1. Z_BITS above is that of z. */
#define S_BITS  (ETA == 2 ? 3 : 4)
#define T0_BITS DROPPED_BITS
#define T1_BITS 10
#define W1_BITS (HIGH_VALUES == 44 ? 6 : 4)

/* Sizes and offsets, in 64-bit words. */
#define SEED_WORDS       4 /* xi, rho, K and rnd */
#define LONG_SEED_WORDS  8 /* rho' and rho'' */
#define MU_WORDS         8
#define TR_WORDS         (FIPS ? 8 : 4)
#define CHALLENGE_WORDS  (FIPS ? LAMBDA / 32 : 4)
#define POLY_WORDS(bits) (4 * (bits))
#define W1_WORDS         (ROWS * POLY_WORDS(W1_BITS))

/* pk = rho || t1 */
#define PK_T1    SEED_WORDS
#define PK_WORDS (PK_T1 + ROWS * POLY_WORDS(T1_BITS))

/* sk = rho || K || tr || s1 || s2 || t0 */
#define SK_K     SEED_WORDS
#define SK_TR    (SK_K + SEED_WORDS)
#define SK_S1    (SK_TR + TR_WORDS)
#define SK_S2    (SK_S1 + COLUMNS * POLY_WORDS(S_BITS))
#define SK_T0    (SK_S2 + ROWS * POLY_WORDS(S_BITS))
#define SK_WORDS (SK_T0 + ROWS * POLY_WORDS(T0_BITS))

/* signature = body || hints. The body, c~ || z, is whole words; the hints are bytes. */
#define BODY_Z          CHALLENGE_WORDS
#define BODY_WORDS      (BODY_Z + COLUMNS * POLY_WORDS(Z_BITS))
#define BODY_BYTES      (8 * BODY_WORDS)
#define HINT_BYTES      (OMEGA + ROWS)
#define SIGNATURE_BYTES (BODY_BYTES + HINT_BYTES)

/* The loop bounds. Each is above the least bound that FIPS 204, Appendix C allows. */
#ifndef MAX_MATRIX_BLOCKS
/* RejNTTPoly may read 1008 bytes. The standard asks for at least 894. */
#define MAX_MATRIX_BLOCKS 6
#endif
#ifndef MAX_SECRET_BLOCKS
/* RejBoundedPoly may read 544 bytes. The standard asks for at least 481. */
#define MAX_SECRET_BLOCKS 4
#endif
#ifndef MAX_CHALLENGE_BYTES
/* This bound on SampleInBall includes its 8 bytes of signs. The standard asks for at least 221. */
#define MAX_CHALLENGE_BYTES 272
#endif
#ifndef MAX_ATTEMPTS
/* This bounds the attempts at one signature. The standard asks for at least 821. */
#define MAX_ATTEMPTS 1000
#endif

#if MAX_ATTEMPTS * COLUMNS > 65536
#error "the 16-bit counter of ExpandMask would wrap"
#endif

#endif
