/* A stand-in for `free`, which reports each block that still holds the text of the macro SOUGHT. */
#define _GNU_SOURCE
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void __libc_free(void *block);

void free(void *block) {
    static const char report[] = "a freed block holds the text\n";
    if (block && memmem(block, malloc_usable_size(block), SOUGHT, strlen(SOUGHT))) {
        if (write(STDERR_FILENO, report, sizeof report - 1) < 0) {
            abort();
        }
    }
    __libc_free(block);
}
