/* The generator of NIST's known-answer harness: AES-256 CTR_DRBG (SP 800-90A, 10.2.1) with no
 * derivation function, personalisation or reseeding. For test vectors only: it leaks through time.
 */
#ifndef PQCHA_TB_DRBG_H
#define PQCHA_TB_DRBG_H

#include <stddef.h>
#include <stdint.h>

#define DRBG_SEED_BYTES 48

typedef struct {
    uint8_t key[32];
    uint8_t counter[16];
} drbg;

drbg drbg_start(const uint8_t seed[DRBG_SEED_BYTES]);

/* Each draw ends in an update, so two draws of 32 bytes are not one of 64. */
void drbg_draw(drbg *generator, uint8_t *out, size_t size);

#endif
