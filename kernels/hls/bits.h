/* Gearboxes, which split 64-bit words into narrow fields and pack fields into words.
 *
 * The least significant bit comes first, as in every encoding of FIPS 203 and FIPS 204. A gearbox
 * branches only on its position in the stream, and never on the data.
 */
#ifndef PQCHA_BITS_H
#define PQCHA_BITS_H

#include <stdbool.h>
#include <stdint.h>

#include "directives.h"
#include "wipe.h"

typedef struct {
    /* The bits that are not yet handed out or stored. All bits from `count` up are zero. */
    uint64_t held;
    /* The number of bits in `held`, in [0, 64). */
    unsigned count;
    /* The index of the next word to read or write. */
    unsigned next;
} gearbox;

static inline void gearbox_start(gearbox *box) {
    HLS_INLINE
    box->held = 0;
    box->count = 0;
    box->next = 0;
}

/* Wipes a gearbox that was handed to a module, which makes it a RAM of its own. */
static inline void gearbox_wipe(volatile gearbox *box) {
    HLS_INLINE
    if (WIPE) {
        box->held = 0;
        box->count = 0;
        box->next = 0;
    }
}

/* Returns the next field of `width` bits from `words`. `width` is in [1, 63]. A word is not read
 * until one of its bits is needed. */
static inline uint64_t take_bits(gearbox *box, const uint64_t words[], unsigned width) {
    HLS_INLINE
    uint64_t field = box->held;
    if (box->count < width) {
        const uint64_t word = words[box->next++];
        field |= word << box->count;
        box->held = word >> (width - box->count);
    } else {
        box->held >>= width;
    }
    box->count = (box->count - width) & 63;
    return field & ((UINT64_C(1) << width) - 1);
}

/* Returns field `index` of `fields`, which holds fields of `width` bits without gaps. `width` is
 * below 32. */
static inline uint32_t field_of(uint64_t fields, unsigned index, unsigned width) {
    HLS_INLINE
    return (uint32_t)(fields >> width * index) & ((UINT32_C(1) << width) - 1);
}

/* Appends a field, which is below 2^width. `width` is in [0, 64]. Returns true if the field
 * completes a word. That word is then in `word`, and the caller must advance `next`. */
static inline bool fill_word(gearbox *box, uint64_t field, unsigned width, uint64_t *word) {
    HLS_INLINE
    const bool is_full = box->count + width >= 64;
    *word = box->held | field << box->count;
    box->held = is_full ? field >> 1 >> (63 - box->count) : *word;
    box->count = (box->count + width) & 63;
    return is_full;
}

/* Appends a field as fill_word does, and stores each completed word in `words`. 256 fields of any
 * width fill whole words, so a polynomial leaves no bits behind. */
static inline void put_bits(gearbox *box, uint64_t words[], uint64_t field, unsigned width) {
    HLS_INLINE
    uint64_t word;
    if (fill_word(box, field, width, &word)) {
        words[box->next++] = word;
    }
}

/* Copies `count` words from one local array to another. */
static inline void copy_words(uint64_t to[], const uint64_t from[], unsigned count) {
    HLS_INLINE
    for (unsigned i = 0; i < count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(4, 8)
        to[i] = from[i];
    }
}

/* Returns all ones if two local arrays differ, and zero if they are equal. Its time does not depend
 * on their content. */
static inline uint64_t difference_mask(const uint64_t a[], const uint64_t b[], unsigned count) {
    HLS_INLINE
    uint64_t difference = 0;
    for (unsigned i = 0; i < count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(4, 196)
        difference |= a[i] ^ b[i];
    }
    return 0 - ((difference | (0 - difference)) >> 63);
}

#endif
