/* Drives a key generation PE of ML-KEM or Kyber. */
#include "kem.h"

int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins);

static void expect_keys(const char *what, bytes coins, bytes expected_pk, bytes expected_sk) {
    uint64_t *pk = output("pk", PK_BYTES);
    uint64_t *sk = output("sk", SK_BYTES);
    expect_status(what, PE_NAME(pk, sk, input("coins", coins)), DONE);
    expect_bytes("pk", pk, expected_pk);
    expect_bytes("sk", sk, expected_sk);
}

void check_vector(rsp_file *record) {
    drbg generator = record_generator(record);
    const bytes pk = rsp_bytes(record, "pk", PK_BYTES);
    expect_keys("as given", draw_key_coins(&generator), pk, rsp_bytes(record, "sk", SK_BYTES));
}

/* z goes to the end of sk, and nowhere else. */
void check_beyond(rsp_file *record) {
    drbg generator = record_generator(record);
    expect_keys("another z", flip_bit(draw_key_coins(&generator), 63, 7),
                rsp_bytes(record, "pk", PK_BYTES),
                flip_bit(rsp_bytes(record, "sk", SK_BYTES), SK_BYTES - 1, 7));
}
