/* Drives a verification PE of ML-DSA or Dilithium. */
#include <string.h>

#include "dsa.h"
#include "hash.h"

/* A signature ends with OMEGA bytes for the positions of its hints, and then a byte for each row,
 * which says where that row's positions end. These are the offsets of the two parts. */
#define HINT_POSITIONS (SIGNATURE_BYTES - ROWS - OMEGA)
#define HINT_ROW_ENDS  (SIGNATURE_BYTES - ROWS)

#if FIPS
int PE_NAME(uint8_t *m, uint64_t *mlen, const uint8_t *sm, uint64_t smlen, const uint64_t *pk,
            const uint8_t *prefix, uint64_t prefixlen, uint64_t mode);
#else
int PE_NAME(uint8_t *m, uint64_t *mlen, const uint8_t *sm, uint64_t smlen, const uint64_t *pk);
#endif

/* Calls the PE on signature || message, checks its status and its outputs, and returns m. */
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

static void expect_refusal(const char *what, bytes pk, bytes signature, message text) {
    verify(what, pk, signature, text, REFUSED_SIGNATURE);
}

/* The PE is given sm as the file has it, and must give back msg. */
void check_record(rsp_file *record) {
    message text = record_message(record);
    const bytes msg = text.m;
    const bytes sm = rsp_bytes(record, "sm", SIGNATURE_BYTES + msg.size);
    const bytes pk = rsp_bytes(record, "pk", PK_BYTES);
    text.m = slice(sm, SIGNATURE_BYTES, sm.size);
    const uint8_t *m = verify("as given", pk, record_signature(record), text, DONE);
    expect_bytes("m", m, msg);
}

/* Tries malformed hints. The first three cases encode the signature's own hints in another way, so
 * only the checks of FIPS 204, Algorithm 21 can refuse them. */
static void check_hint_encodings(bytes pk, bytes signature, message text) {
    const size_t hints_in_first_row = signature.data[HINT_ROW_ENDS];
    const size_t hints_in_all = signature.data[HINT_ROW_ENDS + ROWS - 1];
    if (hints_in_all < OMEGA) {
        expect_refusal("padding that is not zero", pk, flip_bit(signature, HINT_ROW_ENDS - 1, 0),
                       text);
    }
    if (hints_in_first_row >= 2) {
        uint8_t *swapped = copy_of(signature);
        swapped[HINT_POSITIONS] = signature.data[HINT_POSITIONS + 1];
        swapped[HINT_POSITIONS + 1] = signature.data[HINT_POSITIONS];
        expect_refusal("hints out of order", pk, view(swapped, SIGNATURE_BYTES), text);
    }
    if (hints_in_first_row >= 1 && hints_in_all < OMEGA) {
        uint8_t *repeated = copy_of(signature);
        memcpy(&repeated[HINT_POSITIONS + 1], &signature.data[HINT_POSITIONS], OMEGA - 1);
        for (size_t row = 0; row < ROWS; row++) {
            repeated[HINT_ROW_ENDS + row]++;
        }
        expect_refusal("a repeated hint", pk, view(repeated, SIGNATURE_BYTES), text);
    }
    expect_refusal("a first row beyond omega", pk, flip_bit(signature, HINT_ROW_ENDS, 7), text);
    expect_refusal("a last row beyond omega", pk, flip_bit(signature, HINT_ROW_ENDS + ROWS - 1, 7),
                   text);
}

#if FIPS
/* The verdict must not depend on where the prefix ends, or on who computes mu. */
static void check_prefix_and_mode(bytes pk, bytes signature, message text) {
    const bytes whole = join(text.prefix, text.m);
    verify("an empty prefix", pk, signature, split_at(text, 0), DONE);
    verify("half in the prefix", pk, signature, split_at(text, whole.size / 2), DONE);
    verify("all in the prefix", pk, signature, split_at(text, whole.size), DONE);

    const bytes tr = shake256(pk, TR_BYTES);
    const bytes mu = shake256(join(tr, whole), MU_BYTES);
    verify("mu", pk, signature, message_in_mode(MU_MODE, mu), DONE);
    expect_refusal("an altered mu", pk, signature,
                   message_in_mode(MU_MODE, flip_bit(mu, MU_BYTES - 1, 7)));
    verify("a short mu", pk, signature, message_in_mode(MU_MODE, slice(mu, 0, MU_BYTES - 1)),
           BAD_ARGUMENT);
    verify("a long mu", pk, signature, message_in_mode(MU_MODE, join(mu, view("", 1))),
           BAD_ARGUMENT);
    verify("mode 2", pk, signature, message_in_mode(FIRST_UNKNOWN_MODE, mu), BAD_ARGUMENT);
    verify("mode 2^32", pk, signature, message_in_mode(UINT64_C(1) << 32, mu), BAD_ARGUMENT);

    text.prefix = flip_bit(text.prefix, 0, 0);
    expect_refusal("an altered prefix", pk, signature, text);
}
#endif

void check_altered_record(rsp_file *record) {
    const bytes pk = rsp_bytes(record, "pk", PK_BYTES);
    const bytes signature = record_signature(record);
    const message text = record_message(record);
    const message longer = {text.prefix, join(text.m, view("", 1)), MESSAGE_MODE};
    const message empty = {text.prefix, view("", 0), MESSAGE_MODE};

    expect_refusal("an altered challenge", pk, flip_bit(signature, 31, 7), text);
    expect_refusal("an altered z", pk, flip_bit(signature, HINT_POSITIONS - 1, 0), text);
    expect_refusal("an altered hint", pk, flip_bit(signature, HINT_POSITIONS, 0), text);
    expect_refusal("an altered rho", flip_bit(pk, 0, 0), signature, text);
    expect_refusal("an altered t1", flip_bit(pk, PK_BYTES - 1, 7), signature, text);
    expect_refusal("a longer message", pk, signature, longer);
    if (text.m.size > 0) {
        const message altered = {text.prefix, flip_bit(text.m, text.m.size - 1, 7), MESSAGE_MODE};
        expect_refusal("an altered message", pk, signature, altered);
        expect_refusal("the message left off", pk, signature, empty);
    }
    expect_refusal("smlen one short of a signature", pk, slice(signature, 0, SIGNATURE_BYTES - 1),
                   empty);
    expect_refusal("smlen 0", pk, slice(signature, 0, 0), empty);
    check_hint_encodings(pk, signature, text);
#if FIPS
    check_prefix_and_mode(pk, signature, text);
#endif
}
