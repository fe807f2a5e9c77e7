/* Drives a key generation PE of ML-DSA or Dilithium. */
#include "dsa.h"

int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins);

typedef struct {
    uint64_t *pk, *sk;
} answer;

/* Generates from the record's seed, with `change` added to its last byte. */
static answer generate(const char *what, rsp_file *record, uint8_t change) {
    uint8_t coins[32];
    drbg generator = record_generator(record);
    drbg_draw(&generator, coins, sizeof coins);
    coins[31] ^= change;

    const answer out = {output("pk", PK_BYTES), output("sk", SK_BYTES)};
    expect_status(what, PE_NAME(out.pk, out.sk, input("coins", view(coins, sizeof coins))), DONE);
    return out;
}

void check_vector(rsp_file *record) {
    const answer out = generate("as given", record, 0);
    expect_bytes("pk", out.pk, rsp_bytes(record, "pk", PK_BYTES));
    expect_bytes("sk", out.sk, rsp_bytes(record, "sk", SK_BYTES));
}

/* The last bit of the seed counts, and both keys start with the same rho. */
void check_beyond(rsp_file *record) {
    const answer out = generate("another seed", record, 0x80);
    expect_other_than("rho", out.pk, slice(rsp_bytes(record, "pk", PK_BYTES), 0, 32));
    expect_bytes("sk", out.sk, view(out.pk, 32));
}
