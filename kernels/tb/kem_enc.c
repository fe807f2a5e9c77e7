/* Drives an encapsulation PE of ML-KEM or Kyber. */
#include "kem.h"

int PE_NAME(uint64_t *ct, uint64_t *ss, const uint64_t *pk, const uint64_t *buf);

typedef struct {
    uint64_t *ct;
    uint64_t *ss;
} outputs;

static outputs encapsulate(const char *what, rsp_file *record, bytes pk, int expected) {
    /* The coins of encapsulation are the draw after those of key generation. */
    uint8_t buf[SEED_BYTES];
    drbg generator = record_generator(record);
    draw_key_coins(&generator);
    drbg_draw(&generator, buf, sizeof buf);

    const outputs out = {output("ct", CT_BYTES), output("ss", SS_BYTES)};
    const int status =
        PE_NAME(out.ct, out.ss, input("pk", pk), input("buf", view(buf, sizeof buf)));
    expect_status(what, status, expected);
    return out;
}

void check_record(rsp_file *record) {
    const outputs out = encapsulate("as given", record, rsp_bytes(record, "pk", PK_BYTES), DONE);
    expect_bytes("ct", out.ct, rsp_bytes(record, "ct", CT_BYTES));
    expect_bytes("ss", out.ss, rsp_bytes(record, "ss", SS_BYTES));
}

/* Tests the modulus check at both ends of the key and where its first two polynomials meet, with
 * values at both ends of the forbidden range. Round 3 has no such check, and takes any key. */
void check_altered_record(rsp_file *record) {
    const bytes pk = rsp_bytes(record, "pk", PK_BYTES);
    const int status_if_unreduced = FIPS ? REFUSED_KEY : DONE;
    const size_t places[] = {0, 255, 256, COEFFICIENTS - 1};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        encapsulate("a coefficient of q - 1", record, with_coefficient(pk, places[i], Q - 1), DONE);
        encapsulate("a coefficient of q", record, with_coefficient(pk, places[i], Q),
                    status_if_unreduced);
        encapsulate("a coefficient of 4095", record, with_coefficient(pk, places[i], MAX_FIELD),
                    status_if_unreduced);
    }
    const outputs out = encapsulate("an altered rho", record, flip_bit(pk, PK_BYTES - 1, 7), DONE);
    expect_other_than("ss", out.ss, rsp_bytes(record, "ss", SS_BYTES));
}
