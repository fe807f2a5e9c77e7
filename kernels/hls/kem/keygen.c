/* The key generation PE of ML-KEM and round-3 Kyber. */
#include "../ports.h"
#include "../status.h"
#include "../wipe.h"
#include "pke.h"

int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins);

/* FIPS 203, Algorithm 16: ML-KEM.KeyGen_internal. `seeds` holds d || z. Returns the PE's status. */
HOST_OWN_FRAME static int generate(sponge *hash, pke_memory *work,
                                   const uint64_t seeds[2 * SEED_WORDS], uint64_t sigma[SEED_WORDS],
                                   uint64_t key[SK_WORDS]) {
    HLS_INLINE
    if (!pke_generate(hash, work, seeds, sigma, &key[SK_PK], key)) {
        return PE_LOOP_BOUND;
    }
    hash_h(hash, &key[SK_PK], PK_WORDS, &key[SK_HASH]);
    copy_words(&key[SK_Z], &seeds[SEED_WORDS], SEED_WORDS);
    return PE_DONE;
}

/* Generates a key pair. `coins` holds d || z. */
int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins) {
    HLS_ONE_INSTANCE(keccak_permute)
    sponge hash;
    HLS_REGISTERS(hash.lanes)
    pke_memory work;
    uint64_t seeds[2 * SEED_WORDS], sigma[SEED_WORDS], key[SK_WORDS];

    read_words(seeds, coins, 2 * SEED_WORDS);
    const int status = generate(&hash, &work, seeds, sigma, key);
    if (status == PE_DONE) {
        write_words(pk, &key[SK_PK], PK_WORDS);
        write_words(sk, key, SK_WORDS);
    }

    sponge_wipe(&hash);
    pke_wipe(&work);
    wipe_words(seeds, 2 * SEED_WORDS);
    wipe_words(sigma, SEED_WORDS);
    wipe_words(key, SK_WORDS);
    wipe_stack();
    return status;
}
