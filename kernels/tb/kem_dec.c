/* Drives a decapsulation PE of ML-KEM or Kyber. */
#include "hash.h"
#include "kem.h"

/* Offsets in sk = s || pk || H(pk) || z. */
#define SK_HASH (SK_BYTES - 2 * SEED_BYTES)
#define SK_Z    (SK_BYTES - SEED_BYTES)

/* The bits of each coefficient of v, with which a ciphertext ends. */
#define DV (KEM_K == 4 ? 5 : 4)

int PE_NAME(uint64_t *ss, const uint64_t *ct, const uint64_t *sk);

static const uint64_t *decapsulate(const char *what, bytes ct, bytes sk, int expected) {
    uint64_t *ss = output("ss", SS_BYTES);
    const int status = PE_NAME(ss, input("ct", ct), input("sk", sk));
    expect_status(what, status, expected);
    return ss;
}

static void expect_secret(const char *what, bytes ct, bytes sk, bytes ss) {
    const uint64_t *actual = decapsulate(what, ct, sk, DONE);
    expect_bytes("ss", actual, ss);
}

/* Implicit rejection gives SHAKE256(z || c), or SHAKE256(z || H(c)) in round 3. */
static void expect_rejection(const char *what, bytes ct, bytes sk) {
    const bytes z = slice(sk, SK_Z, SK_BYTES);
    const bytes hashed = join(z, FIPS ? ct : sha3_256(ct));
    expect_secret(what, ct, sk, shake256(hashed, SS_BYTES));
}

/* Adds q to each coefficient of s that then still fits in 12 bits. */
static bytes with_unreduced_secret(bytes sk) {
    for (size_t i = 0; i < COEFFICIENTS; i++) {
        const unsigned raised = coefficient_at(sk, i) + Q;
        if (raised <= MAX_FIELD) {
            sk = with_coefficient(sk, i, raised);
        }
    }
    return sk;
}

void check_record(rsp_file *record) {
    const bytes sk = rsp_bytes(record, "sk", SK_BYTES);
    const bytes ct = rsp_bytes(record, "ct", CT_BYTES);
    expect_secret("as given", ct, sk, rsp_bytes(record, "ss", SS_BYTES));
}

void check_altered_record(rsp_file *record) {
    const bytes sk = rsp_bytes(record, "sk", SK_BYTES);
    const bytes ct = rsp_bytes(record, "ct", CT_BYTES);
    const bytes ss = rsp_bytes(record, "ss", SS_BYTES);

    /* A change in a coefficient's lowest bit leaves the message intact, so only the comparison with
     * the re-encryption can notice it. */
    expect_rejection("the first coefficient of ct altered", flip_bit(ct, 0, 0), sk);
    expect_rejection("the last coefficient of ct altered", flip_bit(ct, CT_BYTES - 1, 8 - DV), sk);
    expect_rejection("the last bit of ct altered", flip_bit(ct, CT_BYTES - 1, 7), sk);
    expect_secret("another z", ct, flip_bit(sk, SK_Z, 0), ss);
    expect_secret("an unreduced s", ct, with_unreduced_secret(sk), ss);

    /* Alter the key at both ends of the embedded pk, and at both ends of its hash. */
    const size_t places[] = {VECTOR_BYTES + 1, SK_HASH - 1, SK_HASH, SK_Z - 1};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const bytes altered = flip_bit(sk, places[i], 2);
        if (FIPS) {
            decapsulate("a key that fails the hash check", ct, altered, REFUSED_KEY);
        } else {
            expect_rejection("an altered key", ct, altered);
        }
    }
}
