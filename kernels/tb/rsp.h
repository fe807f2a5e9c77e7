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

/* Moves on to the next record. False at the end of the file. */
bool rsp_next(rsp_file *file);

/* The current record's `count`. */
unsigned long rsp_count(const rsp_file *file);

/* Whether it has this field, or a line with just this word. Names are asked for in lower case. */
bool rsp_has(const rsp_file *file, const char *name);

/* A hexadecimal field of any size. */
bytes rsp_any_bytes(rsp_file *file, const char *name);

/* A decimal field of the current record. */
size_t rsp_number(rsp_file *file, const char *name);

/* A hexadecimal field of the current record, which must have `size` bytes. It lasts until the file
 * is closed. */
bytes rsp_bytes(rsp_file *file, const char *name, size_t size);

#endif
