/* Compares the KEM's division-free arithmetic with its definitions, on every input. */
#include <assert.h>

#include "../../hls/kem/field.h"

int main(void) {
    for (uint32_t x = 0; x <= 2 * Q * Q; x++) {
        assert(reduce(x) == x % Q);
    }
    for (coefficient x = 0; x < Q; x++) {
        assert(field_halve(x) == x * ((Q + 1) / 2) % Q);
        for (unsigned d = 1; d <= 11; d++) {
            const uint32_t range = 1u << d;
            assert(compress(x, d) == (2 * range * x + Q) / (2 * Q) % range);
            if (x < range) {
                assert(decompress(x, d) == (2 * Q * x + range) / (2 * range));
            }
        }
    }
    return 0;
}
