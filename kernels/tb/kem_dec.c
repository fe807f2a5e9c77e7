/* Drives a decapsulation PE of ML-KEM or Kyber. */
#include "hash.h"
#include "kem.h"

#define SK_HASH (SK_BYTES - 64)
#define SK_Z    (SK_BYTES - 32)

int PE_NAME(uint64_t *ss, const uint64_t *ct, const uint64_t *sk);

static const uint64_t *decapsulate(const char *what, bytes ct, bytes sk, int expected) {
    uint64_t *ss = output("ss", SS_BYTES);
    expect_status(what, PE_NAME(ss, input("ct", ct), input("sk", sk)), expected);
    return ss;
}

static void expect_secret(const char *what, bytes ct, bytes sk, bytes ss) {
    expect_bytes("ss", decapsulate(what, ct, sk, DONE), ss);
}

/* Implicit rejection gives SHAKE256(z || c), or SHAKE256(z || H(c)) in round 3. */
static void expect_rejection(const char *what, bytes ct, bytes sk) {
    const bytes z = slice(sk, SK_Z, SK_BYTES);
    expect_secret(what, ct, sk, shake256(join(z, FIPS ? ct : sha3_256(ct)), SS_BYTES));
}

/* Adds q to each coefficient of s that has room for it. */
static bytes with_unreduced_secret(bytes sk) {
    for (size_t i = 0; i < COEFFICIENTS; i++) {
        const unsigned raised = coefficient_at(sk, i) + Q;
        if (raised < 4096) {
            sk = with_coefficient(sk, i, raised);
        }
    }
    return sk;
}

void check_vector(rsp_file *record) {
    const bytes sk = rsp_bytes(record, "sk", SK_BYTES);
    const bytes ct = rsp_bytes(record, "ct", CT_BYTES);
    expect_secret("as given", ct, sk, rsp_bytes(record, "ss", SS_BYTES));
}

void check_beyond(rsp_file *record) {
    const bytes sk = rsp_bytes(record, "sk", SK_BYTES);
    const bytes ct = rsp_bytes(record, "ct", CT_BYTES);
    const bytes ss = rsp_bytes(record, "ss", SS_BYTES);

    /* The lowest bit of a coefficient leaves the message intact, so only the comparison sees it. */
    expect_rejection("the first coefficient of ct altered", flip_bit(ct, 0, 0), sk);
    expect_rejection("the last coefficient of ct altered",
                     flip_bit(ct, CT_BYTES - 1, KEM_K == 4 ? 3 : 4), sk);
    expect_rejection("the last bit of ct altered", flip_bit(ct, CT_BYTES - 1, 7), sk);
    expect_secret("another z", ct, flip_bit(sk, SK_Z, 0), ss);
    expect_secret("an unreduced s", ct, with_unreduced_secret(sk), ss);

    /* Both ends of the embedded pk and of its hash. */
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
