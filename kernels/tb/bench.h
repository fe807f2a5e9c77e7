/* The interface between the testbench and a driver.
 *
 * bench.c, drbg.c and rsp.c are the same for every PE. One more file, the driver, calls the PE
 * under test and is compiled with that PE's flags. All memory that these functions return is freed
 * when the current record ends.
 */
#ifndef PQCHA_TB_BENCH_H
#define PQCHA_TB_BENCH_H

#include "drbg.h"
#include "rsp.h"

/* The PEs' return values. They are stated again here, so that a wrong one in a kernel is caught. */
enum { DONE = 0, REFUSED_SIGNATURE = -1, REFUSED_TAG = -1, REFUSED_KEY = -2, BAD_ARGUMENT = -4 };

/* The driver defines these two functions. check_record runs the PE on the current record as it is.
 * check_altered_record changes the record's inputs, in ways whose right answer follows from it. */
void check_record(rsp_file *record);
void check_altered_record(rsp_file *record);

/* Says whether the file's signatures are hedged, which the user states with --hedged. */
bool is_hedged(void);

/* Returns the harness's random generator, in its state before the record's key generation. */
drbg record_generator(rsp_file *record);

/* Returns a copy of `content` that the driver may change. */
uint8_t *copy_of(bytes content);

/* Copies a local array to memory that lasts until the record ends. */
bytes keep(const void *data, size_t size);

/* Returns first || second. */
bytes join(bytes first, bytes second);

/* Returns a copy of `content` with one bit inverted. */
bytes flip_bit(bytes content, size_t byte, unsigned bit);

/* These three make a buffer for the next call of the PE. It is on the heap and has exactly its
 * size, so that a sanitizer sees any access outside it. An output starts out filled with a pattern.
 */
const void *input(const char *name, bytes content);
void *output(const char *name, size_t size);
uint64_t *length_output(void);

/* Checks the return value of a call, which failure messages will name as `what`. It also checks
 * that the call has not changed its inputs, and that it has not written its outputs unless it
 * returned DONE. */
void expect_status(const char *what, int status, int expected);

/* These three check an output of the call that expect_status has checked last. */
void expect_bytes(const char *name, const void *actual, bytes expected);
void expect_other_than(const char *name, const void *actual, bytes unexpected);
void expect_length(const char *name, uint64_t actual, size_t expected);

#endif
