/* Overwrites secrets with zeros, in ways that no compiler may remove as dead stores.
 *
 * A PE that handles secrets declares its arrays in its top function, and does its work in one
 * HOST_OWN_FRAME function below that. Whatever that function returns, the top then wipes each array
 * once, and calls wipe_stack last.
 *
 *   -DWIPE=0   leaves all wiping out, to measure its cost or to see what it removes
 */
#ifndef PQCHA_WIPE_H
#define PQCHA_WIPE_H

#include <stdint.h>

#include "directives.h"

#ifndef WIPE
#define WIPE 1
#endif

/* A store through a WIPED pointer is volatile, so it must be made. Bambu makes only one volatile
 * store a cycle, however, and two plain ones. So it gets plain stores, in an HLS_MODULE that calls
 * opaque_zero. Such a module cannot know that its stores are dead, and its caller cannot drop a
 * call that has a volatile access. */
#if defined(__BAMBU__)
#define WIPED
#else
#define WIPED volatile
#endif

/* Nothing resets a module from Vitis between calls, so its registers keep their last values. Those
 * of Keccak, AES and GHASH give the secrets away. So each of these modules runs once more, on
 * zeros. */
#define FLUSHES_MODULES (WIPE && IS_VITIS)

/* Makes the compiler compute `result`, although nothing else uses it. */
static inline void keep_result(uint64_t result) {
    HLS_INLINE
    volatile uint64_t kept = result;
    (void)kept;
}

/* Returns zero, through a volatile access. The compiler does not know the value, so it cannot turn
 * a loop that stores it into a call of memset either. */
static inline uint64_t opaque_zero(void) {
    HLS_INLINE
    volatile uint64_t zero = 0;
    return zero;
}

/* Wipes `count` words, through both ports of their RAM. `count` must be even, or one more word is
 * written. */
static inline void wipe_words(WIPED uint64_t words[], unsigned count) {
    HLS_MODULE
    const uint64_t zero = opaque_zero();
    for (unsigned i = 0; WIPE && i < count; i += 2) {
        HLS_PIPELINE
        HLS_TRIPS(1, 306)
        words[i] = zero;
        words[i + 1] = zero;
    }
}

static inline void wipe_bytes(volatile uint8_t bytes[], unsigned count) {
    HLS_INLINE
    for (unsigned i = 0; WIPE && i < count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(61, 84)
        bytes[i] = 0;
    }
}

/* How far the host's stack is wiped below the top function. The frames there hold no large array,
 * but the dynamic linker may save all vector registers among them. */
#ifndef WIPED_STACK_WORDS
#define WIPED_STACK_WORDS 1024
#endif

/* Wipes what the host's compiler has spilled to the stack, such as the lanes of Keccak. This
 * function's frame lies where the frames of its caller's earlier calls were. In synthesis it is
 * empty, since hardware has no stack. */
HOST_OWN_FRAME static void wipe_stack(void) {
    HLS_INLINE
#if IS_HOST && WIPE
    uint64_t frames[WIPED_STACK_WORDS];
    volatile uint64_t *const words = frames;
    for (unsigned i = 0; i < WIPED_STACK_WORDS; i++) {
        words[i] = 0;
    }
#endif
}

#endif
