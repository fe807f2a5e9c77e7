/* The C test bench: bench.c, drbg.c and rsp.c serve every PE, and one more file drives the PE at
 * hand, under the PE's own flags. What this header hands out lasts until the record ends.
 */
#ifndef PQCHA_TB_BENCH_H
#define PQCHA_TB_BENCH_H

#include "drbg.h"
#include "rsp.h"

/* The return values, restated so that the bench does not take the kernels' word for them. */
enum { DONE = 0, REFUSED_SIGNATURE = -1, REFUSED_TAG = -1, REFUSED_KEY = -2, BAD_ARGUMENT = -4 };

/* The driver's part. check_vector runs the current record as it stands. check_beyond alters it in
 * ways whose right answer follows from the record. */
void check_vector(rsp_file *record);
void check_beyond(rsp_file *record);

/* Whether the file's signatures are hedged. */
bool is_hedged(void);

/* The generator as it stands before the record's key generation. */
drbg record_generator(rsp_file *record);

/* Memory for the driver's own use. */
uint8_t *copy_of(bytes content);
bytes join(bytes first, bytes second);
bytes flip_bit(bytes content, size_t byte, unsigned bit);

/* A buffer for the next call, on the heap and of exactly its size, so that a sanitizer sees any
 * access outside it. Outputs start full of a pattern. */
const void *input(const char *name, bytes content);
void *output(const char *name, size_t size);
uint64_t *length_output(void);

/* Ends the call named `what`, which must have left its inputs alone, and its outputs too unless it
 * returned DONE. The other expectations refer to that call. */
void expect_status(const char *what, int status, int expected);
void expect_bytes(const char *name, const void *actual, bytes expected);
void expect_other_than(const char *name, const void *actual, bytes unexpected);
void expect_length(const char *name, uint64_t actual, size_t expected);

#endif
