/* Drives a key generation PE of ML-KEM or Kyber. */
#include "kem.h"

int PE_NAME(uint64_t *pk, uint64_t *sk, const uint64_t *coins);

static void expect_keys(const char *what, bytes coins, bytes expected_pk, bytes expected_sk) {
    uint64_t *pk = output("pk", PK_BYTES);
    uint64_t *sk = output("sk", SK_BYTES);
    const int status = PE_NAME(pk, sk, input("coins", coins));
    expect_status(what, status, DONE);
    expect_bytes("pk", pk, expected_pk);
    expect_bytes("sk", sk, expected_sk);
}

void check_record(rsp_file *record) {
    drbg generator = record_generator(record);
    const bytes pk = rsp_bytes(record, "pk", PK_BYTES);
    const bytes sk = rsp_bytes(record, "sk", SK_BYTES);
    expect_keys("as given", draw_key_coins(&generator), pk, sk);
}

/* A change in the last bit of z must change the last bit of sk, and nothing else. */
void check_altered_record(rsp_file *record) {
    drbg generator = record_generator(record);
    const bytes coins = draw_key_coins(&generator);
    const bytes pk = rsp_bytes(record, "pk", PK_BYTES);
    const bytes sk = rsp_bytes(record, "sk", SK_BYTES);
    expect_keys("another z", flip_bit(coins, coins.size - 1, 7), pk, flip_bit(sk, SK_BYTES - 1, 7));
}
