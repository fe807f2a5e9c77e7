/* The parameters of ML-KEM (FIPS 203, section 8), which are also those of round-3 Kyber.
 *
 *   -DKEM_K=2|3|4   the rank: ML-KEM-512, -768 or -1024
 *   -DFIPS=0|1      round 3, or FIPS 203
 *   -DPE_NAME=...   the top function
 */
#ifndef PQCHA_KEM_PARAMS_H
#define PQCHA_KEM_PARAMS_H

#if !defined(PE_NAME) || !defined(FIPS) || (FIPS != 0 && FIPS != 1)
#error "define PE_NAME, and FIPS as 0 or 1"
#endif

#define N 256
#define Q 3329

#if KEM_K == 2
#define ETA1 3
#define DU   10
#define DV   4
#elif KEM_K == 3
#define ETA1 2
#define DU   10
#define DV   4
#elif KEM_K == 4
#define ETA1 2
#define DU   11
#define DV   5
#else
#error "define KEM_K as 2, 3 or 4"
#endif
#define ETA2 2

/* Sizes and offsets, in 64-bit words. Every seed, hash, message and secret is SEED_WORDS long. */
#define SEED_WORDS       4
#define POLY_WORDS(bits) (4 * (bits))
#define VECTOR_WORDS     (KEM_K * POLY_WORDS(12))

/* pk = t || rho */
#define PK_RHO   VECTOR_WORDS
#define PK_WORDS (PK_RHO + SEED_WORDS)

/* sk = s || pk || H(pk) || z */
#define SK_PK    VECTOR_WORDS
#define SK_HASH  (SK_PK + PK_WORDS)
#define SK_Z     (SK_HASH + SEED_WORDS)
#define SK_WORDS (SK_Z + SEED_WORDS)

/* ct = u || v */
#define CT_V     (KEM_K * POLY_WORDS(DU))
#define CT_WORDS (CT_V + POLY_WORDS(DV))

/* The bound on SampleNTT, in SHAKE128 blocks of 56 iterations. FIPS 203, Appendix B asks for at
 * least 280 iterations. */
#ifndef MAX_MATRIX_BLOCKS
#define MAX_MATRIX_BLOCKS 5
#endif

#endif
