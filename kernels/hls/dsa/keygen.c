/* The key generation PE of ML-DSA and Dilithium 3.1. */
#include "../ports.h"
#include "../status.h"
#include "../wipe.h"
#include "message.h"
#include "ring.h"
#include "rounding.h"
#include "sample.h"

int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins);

/* What key generation works on. The top function owns it, so that it can wipe it once. */
typedef struct {
    /* The seed rho' of s1 and s2. */
    uint64_t secret_seed[LONG_SEED_WORDS];
    pair s1_hat[COLUMNS][PAIRS];
    /* One row of A s1. */
    pair product[PAIRS];
    /* One row of s2. Before that is sampled, it is the second buffer of the NTT. */
    pair term[PAIRS];
} keygen_memory;

/* FIPS 204, Algorithm 6, lines 5 and 6: splits t = product + s2, and encodes both parts. */
static void encode_split(const pair product[PAIRS], const pair s2[PAIRS], uint64_t t1_words[],
                         uint64_t t0_words[]) {
    HLS_MODULE
    gearbox t1_box, t0_box;
    gearbox_start(&t1_box);
    gearbox_start(&t0_box);
    for (unsigned i = 0; i < PAIRS; i++) {
        HLS_PIPELINE
        uint32_t highs = 0, lows = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 2; at++) {
            HLS_UNROLL_BODY
            const coefficient t = field_add(lane(product[i], at), lane(s2[i], at));
            const uint32_t t1 = power2round_high(t);
            highs |= t1 << T1_BITS * at;
            /* BitPack stores 2^(d - 1) - t0, where t0 = t - t1 2^d. */
            lows |= ((1 << (T0_BITS - 1)) + (t1 << DROPPED_BITS) - t) << T0_BITS * at;
        }
        put_bits(&t1_box, t1_words, highs, 2 * T1_BITS);
        put_bits(&t0_box, t0_words, lows, 2 * T0_BITS);
    }
}

/* FIPS 204, Algorithm 6: ML-DSA.KeyGen_internal. It works one row at a time, and does not store the
 * matrix. Returns false if a loop bound is reached. */
HOST_OWN_FRAME static bool generate(sponge *hash, keygen_memory *work,
                                    const uint64_t xi[SEED_WORDS], uint64_t public_key[PK_WORDS],
                                    uint64_t secret_key[SK_WORDS]) {
    HLS_INLINE
    /* (rho, rho', K) = H(xi || k || l). Dilithium 3.1 has H(xi). */
    shake_seed(hash, SHAKE256_RATE, xi, SEED_WORDS, FIPS ? ROWS | COLUMNS << 8 : 0, FIPS ? 2 : 0);
    sponge_squeeze(hash, public_key, SEED_WORDS);
    sponge_squeeze(hash, work->secret_seed, LONG_SEED_WORDS);
    sponge_squeeze(hash, &secret_key[SK_K], SEED_WORDS);
    copy_words(secret_key, public_key, SEED_WORDS);

    for (unsigned j = 0; j < COLUMNS; j++) {
        if (!sample_secret(hash, work->secret_seed, j, work->s1_hat[j])) {
            return false;
        }
        encode_signed(work->s1_hat[j], ETA, S_BITS, ANY_NORM,
                      &secret_key[SK_S1 + j * POLY_WORDS(S_BITS)]);
        ntt(work->s1_hat[j], work->term);
    }
    for (unsigned i = 0; i < ROWS; i++) {
        if (!multiply_matrix_row(hash, public_key, i, work->s1_hat, work->product, true)) {
            return false;
        }
        inverse_ntt(work->product, work->term);
        if (!sample_secret(hash, work->secret_seed, COLUMNS + i, work->term)) {
            return false;
        }
        encode_signed(work->term, ETA, S_BITS, ANY_NORM,
                      &secret_key[SK_S2 + i * POLY_WORDS(S_BITS)]);
        encode_split(work->product, work->term, &public_key[PK_T1 + i * POLY_WORDS(T1_BITS)],
                     &secret_key[SK_T0 + i * POLY_WORDS(T0_BITS)]);
    }
    hash_public_key(hash, public_key, &secret_key[SK_TR]);
    return true;
}

/* Generates a key pair. `coins` holds the seed xi. */
int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins) {
    HLS_ONE_INSTANCE(keccak_permute)
    sponge hash;
    HLS_REGISTERS(hash.lanes)
    keygen_memory work;
    uint64_t xi[SEED_WORDS], public_key[PK_WORDS], secret_key[SK_WORDS];

    read_words(xi, coins, SEED_WORDS);
    const bool is_generated = generate(&hash, &work, xi, public_key, secret_key);
    if (is_generated) {
        write_words(pk, public_key, PK_WORDS);
        write_words(sk, secret_key, SK_WORDS);
    }

    sponge_wipe(&hash);
    wipe_words(work.secret_seed, LONG_SEED_WORDS);
    wipe_vector(work.s1_hat, COLUMNS);
    wipe_words(work.product, PAIRS);
    wipe_words(work.term, PAIRS);
    wipe_words(xi, SEED_WORDS);
    wipe_words(public_key, PK_WORDS);
    wipe_words(secret_key, SK_WORDS);
    wipe_stack();
    return is_generated ? PE_DONE : PE_LOOP_BOUND;
}
