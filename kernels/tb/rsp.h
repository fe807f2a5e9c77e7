/* Reads a NIST .rsp file, a record at a time. A fault in the file ends the process with
 * EXIT_BAD_INPUT, and a message that names its line.
 */
#ifndef PQCHA_TB_RSP_H
#define PQCHA_TB_RSP_H

#include <stdbool.h>

#include "bytes.h"

#define EXIT_BAD_INPUT 2

typedef struct rsp_file rsp_file;

rsp_file *rsp_open(const char *path);
void rsp_close(rsp_file *file);

/* Moves on to the next record. Returns false at the end of the file. */
bool rsp_next(rsp_file *file);

/* Returns the current record's `count`. */
unsigned long rsp_count(const rsp_file *file);

/* Says whether the current record has a field called `name`, or a line with just that word. Here
 * and below, `name` must be in lower case. */
bool rsp_has(const rsp_file *file, const char *name);

/* Returns a hexadecimal field of the current record, whatever its size. */
bytes rsp_any_bytes(rsp_file *file, const char *name);

/* Returns a decimal field of the current record. */
size_t rsp_number(rsp_file *file, const char *name);

/* Returns a hexadecimal field of the current record, which must have `size` bytes. The bytes stay
 * valid until the file is closed. */
bytes rsp_bytes(rsp_file *file, const char *name, size_t size);

#endif
