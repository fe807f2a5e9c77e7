/* Reads a whole .rsp file into memory, and splits its text into fields in place. */
#include "rsp.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FIELDS 16

/* A decimal field may have this many digits, so that it fits in 32 bits. */
#define MAX_DECIMAL_DIGITS 9

/* The buffer for the file starts at this size, and doubles until the file fits. */
#define FIRST_CAPACITY 65536

/* One `name = value` line. Both strings point into the file's text. */
typedef struct {
    const char *name;
    /* The value is text at first. rsp_bytes decodes it in place, and sets `decoded`. */
    char *value;
    /* The length of the value as text. */
    size_t length;
    bool decoded;
    unsigned long line;
} field;

struct rsp_file {
    const char *path;
    char *text;
    /* The start of the first line that has not been read. */
    char *unread;
    /* The number of the last line that has been read. */
    unsigned long line;
    /* The `count` of the current record. */
    unsigned long count;
    /* The fields of the current record. */
    field fields[MAX_FIELDS];
    size_t field_count;
};

/* Reports a fault in the file, and ends the process. `line` is 0 if no line is to blame. */
__attribute__((noreturn, format(printf, 3, 4))) static void
exit_with_error(const char *path, unsigned long line, const char *format, ...) {
    fprintf(stderr, "error: %s:", path);
    if (line != 0) {
        fprintf(stderr, "%lu:", line);
    }
    fputc(' ', stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_BAD_INPUT);
}

/* Returns the whole file as a string on the heap. */
static char *read_text(const char *path) {
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        exit_with_error(path, 0, "%s", strerror(errno));
    }
    char *text = NULL;
    size_t size = 0;
    for (size_t capacity = FIRST_CAPACITY; !feof(stream); capacity *= 2) {
        text = realloc(text, capacity + 1);
        if (text == NULL) {
            exit_with_error(path, 0, "out of memory");
        }
        size += fread(text + size, 1, capacity - size, stream);
        text[size] = '\0';
        if (ferror(stream)) {
            exit_with_error(path, 0, "%s", strerror(errno));
        }
        if (strlen(text) != size) {
            exit_with_error(path, 0, "this is not a text file");
        }
    }
    fclose(stream);
    return text;
}

rsp_file *rsp_open(const char *path) {
    rsp_file *file = calloc(1, sizeof *file);
    if (file == NULL) {
        exit_with_error(path, 0, "out of memory");
    }
    file->path = path;
    file->text = read_text(path);
    file->unread = file->text;
    return file;
}

void rsp_close(rsp_file *file) {
    free(file->text);
    free(file);
}

/* Cuts white space off the end of `text`, and returns where it starts without leading space. */
static char *trim(char *text) {
    text += strspn(text, " \t\r");
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) {
        length--;
        text[length] = '\0';
    }
    return text;
}

/* Reads one line, and keeps it if it is a field. */
static void read_line(rsp_file *file) {
    char *line = file->unread;
    file->unread += strcspn(line, "\n");
    if (*file->unread != '\0') {
        *file->unread = '\0';
        file->unread++;
    }
    file->line++;
    line = trim(line);
    if (*line == '\0' || *line == '#' || *line == '[') {
        return;
    }
    /* CAVP marks a forged record with a line that says only FAIL. It becomes an empty field. */
    char *equals = strchr(line, '=');
    if (equals == NULL && strcmp(line, "FAIL") != 0) {
        exit_with_error(file->path, file->line, "expected `name = value`");
    }
    if (file->field_count == MAX_FIELDS) {
        exit_with_error(file->path, file->line, "a record has more than %d fields", MAX_FIELDS);
    }
    char *value = line + strlen(line);
    if (equals != NULL) {
        *equals = '\0';
        value = trim(equals + 1);
    }
    for (char *letter = line; *letter != '\0'; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    const field entry = {.name = trim(line),
                         .value = value,
                         .length = strlen(value),
                         .decoded = false,
                         .line = file->line};
    file->fields[file->field_count] = entry;
    file->field_count++;
}

/* Says whether the next line is a `count`, with which every record starts. */
static bool is_at_record_start(const rsp_file *file) {
    const char *name = file->unread + strspn(file->unread, " \t");
    const size_t length = strlen("count");
    return strncmp(name, "count", length) == 0 || strncmp(name, "Count", length) == 0;
}

bool rsp_next(rsp_file *file) {
    file->field_count = 0;
    while (*file->unread != '\0') {
        if (file->field_count > 0 && is_at_record_start(file)) {
            break;
        }
        read_line(file);
    }
    if (file->field_count == 0) {
        return false;
    }
    file->count = (unsigned long)rsp_number(file, "count");
    return true;
}

unsigned long rsp_count(const rsp_file *file) {
    return file->count;
}

/* Returns the index of the field called `name`, or `field_count` if the record has none. */
static size_t field_index(const rsp_file *file, const char *name) {
    size_t i = 0;
    while (i < file->field_count && strcmp(file->fields[i].name, name) != 0) {
        i++;
    }
    return i;
}

bool rsp_has(const rsp_file *file, const char *name) {
    return field_index(file, name) < file->field_count;
}

static field *require_field(rsp_file *file, const char *name) {
    const size_t index = field_index(file, name);
    if (index == file->field_count) {
        exit_with_error(file->path, file->fields[0].line, "the record has no `%s`", name);
    }
    return &file->fields[index];
}

size_t rsp_number(rsp_file *file, const char *name) {
    const field *entry = require_field(file, name);
    if (entry->length == 0 || entry->length > MAX_DECIMAL_DIGITS ||
        strspn(entry->value, "0123456789") != entry->length) {
        exit_with_error(file->path, entry->line, "`%s` is not a number of 1 to 9 digits", name);
    }
    return strtoul(entry->value, NULL, 10);
}

/* Returns the value of a hexadecimal digit. */
static unsigned digit_value(char digit) {
    if (digit <= '9') {
        return (unsigned)(digit - '0');
    }
    return (unsigned)(tolower((unsigned char)digit) - 'a' + 10);
}

bytes rsp_bytes(rsp_file *file, const char *name, size_t size) {
    field *entry = require_field(file, name);
    if (entry->length != 2 * size) {
        exit_with_error(
            file->path, entry->line,
            "`%s` has %zu digits, not %zu: is the file cut short, or for another scheme?", name,
            entry->length, 2 * size);
    }
    if (!entry->decoded) {
        if (strspn(entry->value, "0123456789abcdefABCDEF") != entry->length) {
            exit_with_error(file->path, entry->line, "`%s` is not hexadecimal", name);
        }
        uint8_t *data = (uint8_t *)entry->value;
        for (size_t i = 0; i < size; i++) {
            const char *pair = &entry->value[2 * i];
            data[i] = (uint8_t)(digit_value(pair[0]) << 4 | digit_value(pair[1]));
        }
        entry->decoded = true;
    }
    return view(entry->value, size);
}

bytes rsp_any_bytes(rsp_file *file, const char *name) {
    const field *entry = require_field(file, name);
    return rsp_bytes(file, name, entry->length / 2);
}
