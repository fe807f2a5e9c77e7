/* Gearboxes between 64-bit words and narrow fields, least significant bit first: the bit order of
 * every encoding in FIPS 203 and FIPS 204. Their branches depend on the position only.
 */
#ifndef PQCHA_BITS_H
#define PQCHA_BITS_H

#include <stdbool.h>
#include <stdint.h>

#include "directives.h"

typedef struct {
    uint64_t held;  /* bits on their way in or out; zero above `count` */
    unsigned count; /* in [0, 64) */
    unsigned next;  /* index of the next word */
} gearbox;

static inline void gearbox_start(gearbox *box) {
    HLS_INLINE
    box->held = 0;
    box->count = 0;
    box->next = 0;
}

/* Returns the next field. `width` is in [1, 63]. No word is read before a bit of it is due. */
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

/* Field `index` of several that lie close together. `width` is below 32. */
static inline uint32_t field_of(uint64_t fields, unsigned index, unsigned width) {
    HLS_INLINE
    return (uint32_t)(fields >> width * index) & ((UINT32_C(1) << width) - 1);
}

/* Appends a field below 2^width. `width` is in [0, 64]. True if that completes `word`, which the
 * caller then counts in `next`. */
static inline bool fill_word(gearbox *box, uint64_t field, unsigned width, uint64_t *word) {
    HLS_INLINE
    const bool is_full = box->count + width >= 64;
    *word = box->held | field << box->count;
    box->held = is_full ? field >> 1 >> (63 - box->count) : *word;
    box->count = (box->count + width) & 63;
    return is_full;
}

/* The same, and stores each full word. 256 fields of any width end on a word. */
static inline void put_bits(gearbox *box, uint64_t words[], uint64_t field, unsigned width) {
    HLS_INLINE
    uint64_t word;
    if (fill_word(box, field, width, &word)) {
        words[box->next++] = word;
    }
}

/* Copies between two local arrays. */
static inline void copy_words(uint64_t to[], const uint64_t from[], unsigned count) {
    HLS_INLINE
    for (unsigned i = 0; i < count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(4, 8)
        to[i] = from[i];
    }
}

/* All ones if two local arrays differ, else zero, in a time that does not depend on them. */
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
