/* The random generator of NIST's known-answer harness: AES-256 CTR_DRBG (SP 800-90A, 10.2.1) with
 * no derivation function, personalisation or reseeding.
 *
 * Use it only for test vectors, because it is not constant-time.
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

/* Draws `size` bytes. Each draw ends in an update of the state, so two draws of 32 bytes differ
 * from one draw of 64. */
void drbg_draw(drbg *generator, uint8_t *out, size_t size);

#endif
