/* Drives a signing PE of ML-DSA or Dilithium. */
#include "dsa.h"
#include "hash.h"

#define ETA    BY_LEVEL(2u, 4u, 2u)
#define S_BITS BY_LEVEL(3u, 4u, 3u)
#define SK_TR  64
#define SK_S1  (SK_TR + TR_BYTES)
#define SK_T0  (SK_BYTES - 416 * ROWS)

#if FIPS
int PE_NAME(uint8_t *sm, uint64_t *smlen, const uint8_t *m, uint64_t mlen, const uint64_t *sk,
            const uint8_t *prefix, uint64_t prefixlen, uint64_t mode, const uint64_t *rnd);
#else
int PE_NAME(uint8_t *sm, uint64_t *smlen, const uint8_t *m, uint64_t mlen, const uint64_t *sk);
#endif

typedef struct {
    bytes sk, rnd;
} signer;

/* rnd is the draw after key generation's if the file is hedged, and zeros if not. */
static signer record_signer(rsp_file *record) {
    uint8_t rnd[32] = {0};
    if (is_hedged()) {
        drbg generator = record_generator(record);
        drbg_draw(&generator, rnd, sizeof rnd);
        drbg_draw(&generator, rnd, sizeof rnd);
    }
    const signer given = {rsp_bytes(record, "sk", SK_BYTES),
                          view(copy_of(view(rnd, sizeof rnd)), sizeof rnd)};
    return given;
}

/* Returns sm, having checked all of it but the signature. */
static const uint8_t *sign(const char *what, signer by, message text, int expected) {
    const size_t size = SIGNATURE_BYTES + text.m.size;
    uint8_t *sm = output("sm", size);
    uint64_t *smlen = length_output();
    const uint8_t *m = input("m", text.m);
    const uint64_t *sk = input("sk", by.sk);
#if FIPS
    const int status = PE_NAME(sm, smlen, m, text.m.size, sk, input("prefix", text.prefix),
                               text.prefix.size, text.mode, input("rnd", by.rnd));
#else
    const int status = PE_NAME(sm, smlen, m, text.m.size, sk);
#endif
    expect_status(what, status, expected);
    expect_length("smlen", *smlen, status == DONE ? size : 0);
    if (status == DONE) {
        expect_bytes("the message in sm", sm + SIGNATURE_BYTES, text.m);
    }
    return sm;
}

void check_vector(rsp_file *record) {
    const signer by = record_signer(record);
    const uint8_t *sm = sign("as given", by, record_message(record), DONE);
    const size_t size = SIGNATURE_BYTES + rsp_number(record, "mlen");
    expect_bytes("sm", sm, rsp_bytes(record, "sm", size));
    expect_length("smlen", size, rsp_number(record, "smlen"));
}

/* Overwrites a coefficient of s1 or s2, at `shift` in `byte`, with eta - field. */
static signer with_field(signer by, size_t byte, unsigned shift, unsigned field) {
    uint8_t *sk = copy_of(by.sk);
    sk[byte] = (uint8_t)((sk[byte] & ~(((1u << S_BITS) - 1) << shift)) | field << shift);
    by.sk.data = sk;
    return by;
}

static void check_key_range(signer by, message text) {
    sign("s1 starting with -eta", with_field(by, SK_S1, 0, 2 * ETA), text, DONE);
    sign("s1 starting below -eta", with_field(by, SK_S1, 0, 2 * ETA + 1), text, REFUSED_KEY);
    sign("s2 ending below -eta", with_field(by, SK_T0 - 1, 8 - S_BITS, 2 * ETA + 1), text,
         REFUSED_KEY);
}

#if FIPS
static void check_prefix_and_mode(signer by, message text, bytes signature) {
    const bytes whole = join(text.prefix, text.m);
    expect_bytes("sm", sign("an empty prefix", by, split_at(text, 0), DONE), signature);
    expect_bytes("sm", sign("half in the prefix", by, split_at(text, whole.size / 2), DONE),
                 signature);
    expect_bytes("sm", sign("all in the prefix", by, split_at(text, whole.size), DONE), signature);

    const bytes mu = shake256(join(slice(by.sk, SK_TR, SK_S1), whole), MU_BYTES);
    expect_bytes("sm", sign("mu", by, in_mode(1, mu), DONE), signature);
    sign("a short mu", by, in_mode(1, slice(mu, 0, MU_BYTES - 1)), BAD_ARGUMENT);
    sign("a long mu", by, in_mode(1, join(mu, view("", 1))), BAD_ARGUMENT);
    sign("mode 2", by, in_mode(2, mu), BAD_ARGUMENT);
    sign("mode 2^32", by, in_mode(UINT64_C(1) << 32, mu), BAD_ARGUMENT);

    by.rnd = flip_bit(by.rnd, 31, 7);
    expect_other_than("sm", sign("another rnd", by, text, DONE), signature);
}
#endif

void check_beyond(rsp_file *record) {
    const signer by = record_signer(record);
    const message text = record_message(record);
    const message empty = {view("", 0), view("", 0), 0};
    check_key_range(by, text);
    sign("an empty message", by, empty, DONE);
#if FIPS
    check_prefix_and_mode(by, text, record_signature(record));
#endif
}
