/* Drives a signing PE of ML-DSA or Dilithium. */
#include "dsa.h"
#include "hash.h"

#define ETA    BY_LEVEL(2u, 4u, 2u)
#define S_BITS BY_LEVEL(3u, 4u, 3u)

/* Offsets in sk = rho || K || tr || s1 || s2 || t0. A polynomial of t0 has 13 bits a coefficient.
 */
#define T0_POLY_BYTES (256 * 13 / 8)
#define SK_TR         (2 * SEED_BYTES)
#define SK_S1         (SK_TR + TR_BYTES)
#define SK_T0         (SK_BYTES - T0_POLY_BYTES * ROWS)

#if FIPS
int PE_NAME(uint8_t *sm, uint64_t *smlen, const uint8_t *m, uint64_t mlen, const uint64_t *sk,
            const uint8_t *prefix, uint64_t prefixlen, uint64_t mode, const uint64_t *rnd);
#else
int PE_NAME(uint8_t *sm, uint64_t *smlen, const uint8_t *m, uint64_t mlen, const uint64_t *sk);
#endif

/* The secret inputs of a signature. */
typedef struct {
    bytes sk;
    bytes rnd;
} signing_key;

/* Returns the record's sk and rnd. rnd is all zeros unless the file is hedged. */
static signing_key record_signing_key(rsp_file *record) {
    uint8_t rnd[SEED_BYTES] = {0};
    if (is_hedged()) {
        /* The first draw is the seed of key generation, and the second is rnd. */
        drbg generator = record_generator(record);
        drbg_draw(&generator, rnd, sizeof rnd);
        drbg_draw(&generator, rnd, sizeof rnd);
    }
    const signing_key given = {rsp_bytes(record, "sk", SK_BYTES), keep(rnd, sizeof rnd)};
    return given;
}

/* Calls the PE, checks its status, smlen and the message in sm, and returns sm. */
static const uint8_t *sign(const char *what, signing_key key, message text, int expected) {
    const size_t size = SIGNATURE_BYTES + text.m.size;
    uint8_t *sm = output("sm", size);
    uint64_t *smlen = length_output();
    const uint8_t *m = input("m", text.m);
    const uint64_t *sk = input("sk", key.sk);
#if FIPS
    const int status = PE_NAME(sm, smlen, m, text.m.size, sk, input("prefix", text.prefix),
                               text.prefix.size, text.mode, input("rnd", key.rnd));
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

void check_record(rsp_file *record) {
    const signing_key key = record_signing_key(record);
    const uint8_t *sm = sign("as given", key, record_message(record), DONE);
    const size_t size = SIGNATURE_BYTES + rsp_number(record, "mlen");
    expect_bytes("sm", sm, rsp_bytes(record, "sm", size));
    expect_length("smlen", size, rsp_number(record, "smlen"));
}

/* Returns the key with one coefficient of s1 or s2 set to eta - field. The coefficient is encoded
 * in `byte` of sk, from bit `shift` up. */
static signing_key with_field(signing_key key, size_t byte, unsigned shift, unsigned field) {
    uint8_t *sk = copy_of(key.sk);
    const unsigned mask = ((1u << S_BITS) - 1) << shift;
    sk[byte] = (uint8_t)((sk[byte] & ~mask) | (field << shift));
    key.sk.data = sk;
    return key;
}

/* The PE must refuse a key with a coefficient of s1 or s2 outside [-eta, eta]. */
static void check_key_range(signing_key key, message text) {
    sign("s1 starting with -eta", with_field(key, SK_S1, 0, 2 * ETA), text, DONE);
    sign("s1 starting below -eta", with_field(key, SK_S1, 0, 2 * ETA + 1), text, REFUSED_KEY);
    sign("s2 ending below -eta", with_field(key, SK_T0 - 1, 8 - S_BITS, 2 * ETA + 1), text,
         REFUSED_KEY);
}

#if FIPS
static void expect_signature(const char *what, signing_key key, message text, bytes signature) {
    const uint8_t *sm = sign(what, key, text, DONE);
    expect_bytes("sm", sm, signature);
}

/* The signature must not depend on where the prefix ends, or on who computes mu. */
static void check_prefix_and_mode(signing_key key, message text, bytes signature) {
    const bytes whole = join(text.prefix, text.m);
    expect_signature("an empty prefix", key, split_at(text, 0), signature);
    expect_signature("half in the prefix", key, split_at(text, whole.size / 2), signature);
    expect_signature("all in the prefix", key, split_at(text, whole.size), signature);

    const bytes tr = slice(key.sk, SK_TR, SK_S1);
    const bytes mu = shake256(join(tr, whole), MU_BYTES);
    expect_signature("mu", key, message_in_mode(MU_MODE, mu), signature);
    sign("a short mu", key, message_in_mode(MU_MODE, slice(mu, 0, MU_BYTES - 1)), BAD_ARGUMENT);
    sign("a long mu", key, message_in_mode(MU_MODE, join(mu, view("", 1))), BAD_ARGUMENT);
    sign("mode 2", key, message_in_mode(FIRST_UNKNOWN_MODE, mu), BAD_ARGUMENT);
    sign("mode 2^32", key, message_in_mode(UINT64_C(1) << 32, mu), BAD_ARGUMENT);

    key.rnd = flip_bit(key.rnd, SEED_BYTES - 1, 7);
    const uint8_t *sm = sign("another rnd", key, text, DONE);
    expect_other_than("sm", sm, signature);
}
#endif

void check_altered_record(rsp_file *record) {
    const signing_key key = record_signing_key(record);
    const message text = record_message(record);
    const message empty = {view("", 0), view("", 0), MESSAGE_MODE};
    check_key_range(key, text);
    sign("an empty message", key, empty, DONE);
#if FIPS
    check_prefix_and_mode(key, text, record_signature(record));
#endif
}
