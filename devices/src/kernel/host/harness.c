/* Runs a kernel's jobs, each on buffers with nothing mapped around them.
 *
 * The other end of the pipes is devices/src/card/compiled.rs.
 *
 * All numbers have 64 bits. A job comes on standard input: the count of arguments, and for each its
 * kind and then its value, or its length and its bytes. The reply goes to standard output: an
 * outcome, a value and an offset, and after RETURNED the bytes of each output.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum kind { SCALAR, INPUT, OUTPUT };

enum outcome {
    RETURNED,  /* The reply's value is the kernel's return value. */
    STRAYED,   /* The value is a buffer's index, and the offset is where it was wrongly touched. */
    SIGNALLED, /* The value is the number of the signal. */
    NO_MEMORY, /* A buffer could not be mapped. */
};

/* pqcha sends the arguments of a built-in PE, and none of those has nearly so many. */
#define MOST_ARGUMENTS 32

#define GUARD_BYTES ((size_t)1 << 20)
#define STACK_BYTES ((size_t)1 << 19)
#define CANARY      0xc3

/* Calls the kernel's top function. pqcha writes it for each kernel. */
uint64_t pqcha_entry(const uint64_t *registers);

/* The arguments of the job at hand. A buffer's `bytes` lie within `mapping`, between two guards. */
static struct argument {
    uint64_t kind;
    uint8_t *mapping;
    size_t mapped;
    uint8_t *bytes;
    size_t length;
} arguments[MOST_ARGUMENTS];

/* How many arguments the job at hand has. */
static uint64_t count;

/* The descriptor that takes the replies. */
static int replies;

/* Reads a part of a job, and exits when pqcha has gone. This and `send` use `syscall`, since a
 * kernel may have functions of its own that are called read and write. */
static void receive(void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        const ssize_t more =
            syscall(SYS_read, STDIN_FILENO, (uint8_t *)bytes + done, length - done);
        if (more <= 0) {
            _exit(0);
        }
        done += (size_t)more;
    }
}

static void send(const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        const ssize_t more =
            syscall(SYS_write, replies, (const uint8_t *)bytes + done, length - done);
        if (more <= 0) {
            _exit(0);
        }
        done += (size_t)more;
    }
}

/* Sends the head of a reply. */
static void reply(enum outcome outcome, uint64_t value, int64_t offset) {
    const uint64_t head[3] = {outcome, value, (uint64_t)offset};
    send(head, sizeof head);
}

/* Reports a job that has gone wrong. The process cannot be trusted with another one, so it exits.
 */
static __attribute__((noreturn)) void fail(enum outcome outcome, uint64_t value, int64_t offset) {
    reply(outcome, value, offset);
    _exit(0);
}

/* Reports a crash: as a stray access if it is near a buffer, and otherwise by its signal. */
static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    const uintptr_t address = (uintptr_t)info->si_addr;
    for (uint64_t index = 0; index < count && number == SIGSEGV; index++) {
        const struct argument *buffer = &arguments[index];
        if (buffer->kind != SCALAR && address - (uintptr_t)buffer->mapping < buffer->mapped) {
            fail(STRAYED, index, (int64_t)(address - (uintptr_t)buffer->bytes));
        }
    }
    fail(SIGNALLED, (uint64_t)number, 0);
}

static void catch_signals(void) {
    static uint8_t spare_stack[1 << 16];
    const stack_t stack = {.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGABRT};
    sigaltstack(&stack, NULL);
    for (size_t index = 0; index < sizeof crashes / sizeof *crashes; index++) {
        sigaction(crashes[index], &action, NULL);
    }
    /* Ctrl-C is for pqcha, and this program ends with it. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Maps a buffer and reads its bytes.
 * The buffer ends where its last page does. What is left of its first page holds canaries. */
static void receive_buffer(struct argument *buffer) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t usable = (buffer->length + page - 1) / page * page;
    buffer->mapped = usable + 2 * GUARD_BYTES;
    buffer->mapping = mmap(NULL, buffer->mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer->mapping == MAP_FAILED) {
        fail(NO_MEMORY, 0, 0);
    }
    uint8_t *const first_page = buffer->mapping + GUARD_BYTES;
    if (mprotect(first_page, usable, PROT_READ | PROT_WRITE) != 0) {
        fail(NO_MEMORY, 0, 0);
    }
    buffer->bytes = first_page + usable - buffer->length;
    memset(first_page, CANARY, usable - buffer->length);
    receive(buffer->bytes, buffer->length);
    if (buffer->kind == INPUT) {
        mprotect(first_page, usable, PROT_READ);
    }
}

/* Reports a write before the start of an output, which no guard page can catch. */
static void check_canaries(uint64_t index) {
    const struct argument *buffer = &arguments[index];
    for (const uint8_t *byte = buffer->mapping + GUARD_BYTES; byte < buffer->bytes; byte++) {
        if (*byte != CANARY) {
            fail(STRAYED, index, byte - buffer->bytes);
        }
    }
}

/* Fills the stack with canaries. On an FPGA a local array is a RAM, which keeps what the last job
 * left in it. So a kernel must not count on its arrays starting as zeros. */
static __attribute__((noinline)) void fill_stack(void) {
    uint8_t stack[STACK_BYTES];
    memset(stack, CANARY, sizeof stack);
    __asm__ volatile("" : : "r"(stack) : "memory");
}

static void run_job(void) {
    uint64_t registers[MOST_ARGUMENTS] = {0};
    receive(&count, sizeof count);
    for (uint64_t index = 0; index < count; index++) {
        struct argument *argument = &arguments[index];
        receive(&argument->kind, sizeof argument->kind);
        uint64_t value_or_length;
        receive(&value_or_length, sizeof value_or_length);
        if (argument->kind == SCALAR) {
            registers[index] = value_or_length;
        } else {
            argument->length = (size_t)value_or_length;
            receive_buffer(argument);
            registers[index] = (uintptr_t)argument->bytes;
        }
    }

    fill_stack();
    const uint64_t value = pqcha_entry(registers);

    for (uint64_t index = 0; index < count; index++) {
        if (arguments[index].kind == OUTPUT) {
            check_canaries(index);
        }
    }
    reply(RETURNED, value, 0);
    for (uint64_t index = 0; index < count; index++) {
        if (arguments[index].kind == OUTPUT) {
            send(arguments[index].bytes, arguments[index].length);
        }
        if (arguments[index].kind != SCALAR) {
            munmap(arguments[index].mapping, arguments[index].mapped);
        }
    }
}

int main(void) {
    /* What the kernel prints goes to standard error. */
    replies = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IONBF, 0);
    catch_signals();
    for (;;) {
        run_job();
    }
}
