/* Drives a key generation PE of ML-DSA or Dilithium. */
#include "dsa.h"

int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins);

typedef struct {
    uint64_t *pk;
    uint64_t *sk;
} outputs;

/* Generates keys from the record's seed, after inverting the bits `change` of its last byte. */
static outputs generate(const char *what, rsp_file *record, uint8_t change) {
    uint8_t coins[SEED_BYTES];
    drbg generator = record_generator(record);
    drbg_draw(&generator, coins, sizeof coins);
    coins[SEED_BYTES - 1] ^= change;

    const outputs out = {output("pk", PK_BYTES), output("sk", SK_BYTES)};
    const int status = PE_NAME(out.pk, out.sk, input("coins", view(coins, sizeof coins)));
    expect_status(what, status, DONE);
    return out;
}

void check_record(rsp_file *record) {
    const outputs out = generate("as given", record, 0);
    expect_bytes("pk", out.pk, rsp_bytes(record, "pk", PK_BYTES));
    expect_bytes("sk", out.sk, rsp_bytes(record, "sk", SK_BYTES));
}

/* The last bit of the seed must change rho, and both keys must start with that rho. */
void check_altered_record(rsp_file *record) {
    const outputs out = generate("another seed", record, 0x80);
    const bytes record_pk = rsp_bytes(record, "pk", PK_BYTES);
    expect_other_than("rho", out.pk, slice(record_pk, 0, SEED_BYTES));
    expect_bytes("sk", out.sk, view(out.pk, SEED_BYTES));
}
