/* The synthesis directives, expanded for the compiler at hand: Bambu, Vitis HLS or the host's.
 *
 * In a function's body:
 *   HLS_INLINE                dissolve the function into its callers
 *   HLS_MODULE                keep it as a module that its callers share
 *   HLS_ONE_INSTANCE(f)       build the module f once, however many calls there are
 *   HLS_REGISTERS(a)          hold the array a in flip-flops
 *   HLS_BANKS(a, n, d)        spread dimension d of the array a cyclically over n RAMs
 * In a loop's body:
 *   HLS_PIPELINE              start one iteration a cycle
 *   HLS_TRIPS(least, most)    state the trip count, which only latency reports use
 * To unroll a loop completely, write both of these. The compilers want them in different places:
 *   HLS_UNROLL                before the loop
 *   HLS_UNROLL_BODY           first in its body
 * As a qualifier:
 *   HOST_OPAQUE               hide a constant from the host's optimiser, but not from synthesis
 *   HOST_OWN_FRAME            keep the host's compiler from inlining a function
 * As a condition:
 *   IS_HOST                   1 for the host's compiler, and 0 in synthesis
 *   IS_VITIS                  1 for Vitis HLS, and 0 for the others
 */
#ifndef PQCHA_DIRECTIVES_H
#define PQCHA_DIRECTIVES_H

#define HLS_PRAGMA(text) _Pragma(#text)

#if defined(__BAMBU__)
/* Bambu fails on PIPELINE in a loop, and cannot partition arrays. */
#define HLS_INLINE HLS_PRAGMA(HLS INLINE)
#define HLS_MODULE HLS_PRAGMA(HLS INLINE off)
#define HLS_ONE_INSTANCE(f)
#define HLS_REGISTERS(a)
#define HLS_BANKS(a, n, d)
#define HLS_PIPELINE
#define HLS_TRIPS(least, most)
#define HLS_UNROLL HLS_PRAGMA(clang loop unroll(full))
#define HLS_UNROLL_BODY
#define HOST_OPAQUE
#define HOST_OWN_FRAME
#define IS_HOST  0
#define IS_VITIS 0
#elif defined(__SYNTHESIS__) || defined(__VITIS_HLS__)
/* Vitis puts a label before each loop, and a clang loop pragma before a label is an error. */
#define HLS_INLINE             HLS_PRAGMA(HLS INLINE)
#define HLS_MODULE             HLS_PRAGMA(HLS INLINE off)
#define HLS_ONE_INSTANCE(f)    HLS_PRAGMA(HLS ALLOCATION function instances = f limit = 1)
#define HLS_REGISTERS(a)       HLS_PRAGMA(HLS ARRAY_PARTITION variable = a complete)
#define HLS_BANKS(a, n, d)     HLS_PRAGMA(HLS ARRAY_PARTITION variable = a cyclic factor = n dim = d)
#define HLS_PIPELINE           HLS_PRAGMA(HLS PIPELINE II = 1)
#define HLS_TRIPS(least, most) HLS_PRAGMA(HLS LOOP_TRIPCOUNT min = least max = most)
#define HLS_UNROLL
#define HLS_UNROLL_BODY HLS_PRAGMA(HLS UNROLL)
#define HOST_OPAQUE
#define HOST_OWN_FRAME
#define IS_HOST  0
#define IS_VITIS 1
#else
#define HLS_INLINE
#define HLS_MODULE
#define HLS_ONE_INSTANCE(f)
#define HLS_REGISTERS(a)
#define HLS_BANKS(a, n, d)
#define HLS_PIPELINE
#define HLS_TRIPS(least, most)
#define HLS_UNROLL_BODY
#define HOST_OPAQUE    volatile
#define HOST_OWN_FRAME __attribute__((noinline, unused))
#define IS_HOST        1
#define IS_VITIS       0

/* The host's compiler unrolls too, because Keccak is slow without that. */
#if defined(__clang__)
#define HLS_UNROLL HLS_PRAGMA(clang loop unroll(full))
#elif defined(__GNUC__) && __GNUC__ >= 8
#define HLS_UNROLL HLS_PRAGMA(GCC unroll 25)
#else
#define HLS_UNROLL
#endif
#endif

#endif
