#include "rsp.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FIELDS 16

typedef struct {
    const char *name;
    char *value; /* text at first; rsp_bytes decodes it in place */
    size_t digits;
    bool decoded;
    unsigned long line;
} field;

struct rsp_file {
    const char *path;
    char *text;
    char *unread;
    unsigned long line; /* the last that was read */
    unsigned long count;
    field fields[MAX_FIELDS];
    size_t used;
};

__attribute__((noreturn, format(printf, 3, 4))) static void
give_up(const char *path, unsigned long line, const char *format, ...) {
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

static char *read_text(const char *path) {
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        give_up(path, 0, "%s", strerror(errno));
    }
    char *text = NULL;
    size_t size = 0;
    for (size_t room = 65536; !feof(stream); room *= 2) {
        text = realloc(text, room + 1);
        if (text == NULL) {
            give_up(path, 0, "out of memory");
        }
        size += fread(text + size, 1, room - size, stream);
        text[size] = '\0';
        if (ferror(stream)) {
            give_up(path, 0, "%s", strerror(errno));
        }
        if (strlen(text) != size) {
            give_up(path, 0, "this is not a text file");
        }
    }
    fclose(stream);
    return text;
}

rsp_file *rsp_open(const char *path) {
    rsp_file *file = calloc(1, sizeof *file);
    if (file == NULL) {
        give_up(path, 0, "out of memory");
    }
    file->path = path;
    file->text = file->unread = read_text(path);
    return file;
}

void rsp_close(rsp_file *file) {
    free(file->text);
    free(file);
}

static char *trim(char *text) {
    text += strspn(text, " \t\r");
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) {
        text[--length] = '\0';
    }
    return text;
}

/* Reads one line, and keeps it if it is a field. */
static void read_line(rsp_file *file) {
    char *line = file->unread;
    file->unread += strcspn(line, "\n");
    if (*file->unread != '\0') {
        *file->unread++ = '\0';
    }
    file->line++;
    line = trim(line);
    if (*line == '\0' || *line == '#' || *line == '[') {
        return;
    }
    char *equals = strchr(line, '=');
    if (equals == NULL && strcmp(line, "FAIL") != 0) {
        give_up(file->path, file->line, "expected `name = value`");
    }
    if (file->used == MAX_FIELDS) {
        give_up(file->path, file->line, "a record has more than %d fields", MAX_FIELDS);
    }
    char *value = line + strlen(line);
    if (equals != NULL) {
        *equals = '\0';
        value = trim(equals + 1);
    }
    for (char *letter = line; *letter != '\0'; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    const field entry = {trim(line), value, strlen(value), false, file->line};
    file->fields[file->used++] = entry;
}

bool rsp_next(rsp_file *file) {
    file->used = 0;
    while (*file->unread != '\0') {
        const char *name = file->unread + strspn(file->unread, " \t");
        if (file->used > 0 && (strncmp(name, "count", 5) == 0 || strncmp(name, "Count", 5) == 0)) {
            break;
        }
        read_line(file);
    }
    if (file->used == 0) {
        return false;
    }
    file->count = (unsigned long)rsp_number(file, "count");
    return true;
}

unsigned long rsp_count(const rsp_file *file) {
    return file->count;
}

bool rsp_has(const rsp_file *file, const char *name) {
    size_t i = 0;
    while (i < file->used && strcmp(file->fields[i].name, name) != 0) {
        i++;
    }
    return i < file->used;
}

static field *find(rsp_file *file, const char *name) {
    for (size_t i = 0; i < file->used; i++) {
        if (strcmp(file->fields[i].name, name) == 0) {
            return &file->fields[i];
        }
    }
    give_up(file->path, file->fields[0].line, "the record has no `%s`", name);
}

size_t rsp_number(rsp_file *file, const char *name) {
    const field *entry = find(file, name);
    if (entry->digits == 0 || entry->digits > 9 ||
        strspn(entry->value, "0123456789") != entry->digits) {
        give_up(file->path, entry->line, "`%s` is not a number of 1 to 9 digits", name);
    }
    return strtoul(entry->value, NULL, 10);
}

static unsigned digit_value(char digit) {
    return (unsigned)(digit <= '9' ? digit - '0' : tolower((unsigned char)digit) - 'a' + 10);
}

bytes rsp_bytes(rsp_file *file, const char *name, size_t size) {
    field *entry = find(file, name);
    if (entry->digits != 2 * size) {
        give_up(file->path, entry->line,
                "`%s` has %zu digits, not %zu: is the file cut short, or for another scheme?", name,
                entry->digits, 2 * size);
    }
    if (!entry->decoded) {
        if (strspn(entry->value, "0123456789abcdefABCDEF") != entry->digits) {
            give_up(file->path, entry->line, "`%s` is not hexadecimal", name);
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
    return rsp_bytes(file, name, find(file, name)->digits / 2);
}
