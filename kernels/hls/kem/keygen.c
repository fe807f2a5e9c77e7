/* The key generation PE of ML-KEM and round-3 Kyber. */
#include "../ports.h"
#include "../status.h"
#include "pke.h"

int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins);

/* FIPS 203, Algorithm 16: ML-KEM.KeyGen_internal. `coins` holds d || z. */
int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins) {
    HLS_ONE_INSTANCE(keccak_permute)
    sponge hash;
    HLS_REGISTERS(hash.lanes)
    uint64_t seeds[2 * SEED_WORDS], key[SK_WORDS];

    read_words(seeds, coins, 2 * SEED_WORDS);
    if (!pke_generate(&hash, seeds, &key[SK_PK], key)) {
        return PE_LOOP_BOUND;
    }
    hash_h(&hash, &key[SK_PK], PK_WORDS, &key[SK_HASH]);
    copy_words(&key[SK_Z], &seeds[SEED_WORDS], SEED_WORDS);

    write_words(pk, &key[SK_PK], PK_WORDS);
    write_words(sk, key, SK_WORDS);
    return PE_DONE;
}
