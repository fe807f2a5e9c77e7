/* Drives a verification PE of ML-DSA or Dilithium. */
#include <string.h>

#include "dsa.h"
#include "hash.h"

/* A signature ends with the places of its hints and, for each row, where its places end. */
#define PLACES (SIGNATURE_BYTES - ROWS - OMEGA)
#define ENDS   (SIGNATURE_BYTES - ROWS)

#if FIPS
int PE_NAME(uint8_t *m, uint64_t *mlen, const uint8_t *sm, uint64_t smlen, const uint64_t *pk,
            const uint8_t *prefix, uint64_t prefixlen, uint64_t mode);
#else
int PE_NAME(uint8_t *m, uint64_t *mlen, const uint8_t *sm, uint64_t smlen, const uint64_t *pk);
#endif

/* Returns m. */
static const uint8_t *verify(const char *what, bytes pk, bytes signature, message text,
                             int expected) {
    const bytes signed_message = join(signature, text.m);
    uint8_t *m = output("m", text.m.size);
    uint64_t *mlen = length_output();
    const uint8_t *sm = input("sm", signed_message);
#if FIPS
    const int status = PE_NAME(m, mlen, sm, signed_message.size, input("pk", pk),
                               input("prefix", text.prefix), text.prefix.size, text.mode);
#else
    const int status = PE_NAME(m, mlen, sm, signed_message.size, input("pk", pk));
#endif
    expect_status(what, status, expected);
    expect_length("mlen", *mlen, status == DONE ? text.m.size : 0);
    if (status == DONE) {
        expect_bytes("m", m, text.m);
    }
    return m;
}

static void refuse(const char *what, bytes pk, bytes signature, message text) {
    verify(what, pk, signature, text, REFUSED_SIGNATURE);
}

/* The PE is given sm as the file has it, and must give back msg. */
void check_vector(rsp_file *record) {
    message text = record_message(record);
    const bytes msg = text.m;
    const bytes sm = rsp_bytes(record, "sm", SIGNATURE_BYTES + msg.size);
    const bytes pk = rsp_bytes(record, "pk", PK_BYTES);
    text.m = slice(sm, SIGNATURE_BYTES, sm.size);
    expect_bytes("m", verify("as given", pk, record_signature(record), text, DONE), msg);
}

/* Other encodings of the same hints, which only the checks of FIPS 204, Algorithm 21 refuse. */
static void check_hint_encodings(bytes pk, bytes signature, message text) {
    const size_t in_first_row = signature.data[ENDS];
    const size_t in_all = signature.data[ENDS + ROWS - 1];
    if (in_all < OMEGA) {
        refuse("padding that is not zero", pk, flip_bit(signature, ENDS - 1, 0), text);
    }
    if (in_first_row >= 2) {
        uint8_t *swapped = copy_of(signature);
        swapped[PLACES] = signature.data[PLACES + 1];
        swapped[PLACES + 1] = signature.data[PLACES];
        refuse("hints out of order", pk, view(swapped, SIGNATURE_BYTES), text);
    }
    if (in_first_row >= 1 && in_all < OMEGA) {
        uint8_t *repeated = copy_of(signature);
        memcpy(&repeated[PLACES + 1], &signature.data[PLACES], OMEGA - 1);
        for (size_t row = 0; row < ROWS; row++) {
            repeated[ENDS + row]++;
        }
        refuse("a repeated hint", pk, view(repeated, SIGNATURE_BYTES), text);
    }
    refuse("a first row beyond omega", pk, flip_bit(signature, ENDS, 7), text);
    refuse("a last row beyond omega", pk, flip_bit(signature, ENDS + ROWS - 1, 7), text);
}

#if FIPS
static void check_prefix_and_mode(bytes pk, bytes signature, message text) {
    const bytes whole = join(text.prefix, text.m);
    verify("an empty prefix", pk, signature, split_at(text, 0), DONE);
    verify("half in the prefix", pk, signature, split_at(text, whole.size / 2), DONE);
    verify("all in the prefix", pk, signature, split_at(text, whole.size), DONE);

    const bytes mu = shake256(join(shake256(pk, TR_BYTES), whole), MU_BYTES);
    verify("mu", pk, signature, in_mode(1, mu), DONE);
    refuse("an altered mu", pk, signature, in_mode(1, flip_bit(mu, MU_BYTES - 1, 7)));
    verify("a short mu", pk, signature, in_mode(1, slice(mu, 0, MU_BYTES - 1)), BAD_ARGUMENT);
    verify("a long mu", pk, signature, in_mode(1, join(mu, view("", 1))), BAD_ARGUMENT);
    verify("mode 2", pk, signature, in_mode(2, mu), BAD_ARGUMENT);
    verify("mode 2^32", pk, signature, in_mode(UINT64_C(1) << 32, mu), BAD_ARGUMENT);

    text.prefix = flip_bit(text.prefix, 0, 0);
    refuse("an altered prefix", pk, signature, text);
}
#endif

void check_beyond(rsp_file *record) {
    const bytes pk = rsp_bytes(record, "pk", PK_BYTES);
    const bytes signature = record_signature(record);
    const message text = record_message(record);
    const message longer = {text.prefix, join(text.m, view("", 1)), 0};
    const message empty = {text.prefix, view("", 0), 0};

    refuse("an altered challenge", pk, flip_bit(signature, 31, 7), text);
    refuse("an altered z", pk, flip_bit(signature, PLACES - 1, 0), text);
    refuse("an altered hint", pk, flip_bit(signature, PLACES, 0), text);
    refuse("an altered rho", flip_bit(pk, 0, 0), signature, text);
    refuse("an altered t1", flip_bit(pk, PK_BYTES - 1, 7), signature, text);
    refuse("a longer message", pk, signature, longer);
    if (text.m.size > 0) {
        const message altered = {text.prefix, flip_bit(text.m, text.m.size - 1, 7), 0};
        refuse("an altered message", pk, signature, altered);
        refuse("the message left off", pk, signature, empty);
    }
    refuse("smlen one short of a signature", pk, slice(signature, 0, SIGNATURE_BYTES - 1), empty);
    refuse("smlen 0", pk, slice(signature, 0, 0), empty);
    check_hint_encodings(pk, signature, text);
#if FIPS
    check_prefix_and_mode(pk, signature, text);
#endif
}
