/* Decapsulates with s and z marked as undefined, so that Valgrind reports any branch or address
 * that depends on them. Link it with a round-3 decapsulation PE, which takes any key. */
#include <stdint.h>
#include <valgrind/memcheck.h>

#include "../../hls/kem/params.h"

int PE_NAME(uint64_t *ss, const uint64_t *ct, const uint64_t *sk);

int main(int argc, char **argv) {
    uint64_t ss[SEED_WORDS];
    uint64_t ct[CT_WORDS] = {0};
    uint64_t sk[SK_WORDS] = {0};
    VALGRIND_MAKE_MEM_UNDEFINED(sk, 8 * VECTOR_WORDS);
    VALGRIND_MAKE_MEM_UNDEFINED(&sk[SK_Z], 8 * SEED_WORDS);
    /* With an argument it marks rho too, on which the matrix sampler does branch. */
    (void)argv;
    if (argc > 1) {
        VALGRIND_MAKE_MEM_UNDEFINED(&sk[SK_PK + PK_RHO], 8 * SEED_WORDS);
    }
    return PE_NAME(ss, ct, sk);
}
