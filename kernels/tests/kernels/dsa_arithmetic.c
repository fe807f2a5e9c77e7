/* Compares the signatures' division-free arithmetic with the definitions in FIPS 204, on every
 * coefficient. Signing meets the corners of these functions too rarely for vectors to test them. */
#include <assert.h>
#include <stdlib.h>

#include "../../hls/dsa/rounding.h"

/* Returns r mod+- m, for r >= 0. */
static int32_t centred(int32_t r, int32_t m) {
    return r % m > m / 2 ? r % m - m : r % m;
}

static void check_rounding(int32_t r) {
    const int32_t two_to_d = 8192;
    assert((int32_t)power2round_high(r) == (r - centred(r, two_to_d)) / two_to_d);

    /* This is Decompose, FIPS 204, Algorithm 36. */
    int32_t r0 = centred(r, 2 * GAMMA2);
    int32_t r1 = (r - r0) / (2 * GAMMA2);
    if (r - r0 == Q - 1) {
        r1 = 0;
        r0--;
    }
    assert((int32_t)high_bits(r) == r1);
    assert(centred(low_bits(r, r1), Q) == r0);
    assert((int32_t)use_hint(0, r) == r1);
    assert((int32_t)use_hint(1, r) == (r1 + (r0 > 0 ? 1 : HIGH_VALUES - 1)) % HIGH_VALUES);
}

int main(void) {
    for (int32_t r = 0; r < Q; r++) {
        check_rounding(r);
        assert(reaches(r, GAMMA1 - BETA) == (abs(centred(r, Q)) >= GAMMA1 - BETA));
        assert(field_halve(r) == (uint64_t)r * ((Q + 1) / 2) % Q);
        /* These cover the largest products, and a spread of others. */
        assert(field_multiply_add(r, Q - 1, Q - 1) == (uint64_t)(r + 1) * (Q - 1) % Q);
        assert(field_multiply(r, r) == (uint64_t)r * r % Q);
    }
    return 0;
}
