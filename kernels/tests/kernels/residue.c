/* Runs jobs of a PE on a stack of its own, and writes out what each job has left there.
 *
 * Usage: residue JOBS RESULTS. A job has BUFFER_BYTES for each argument, of which a value takes the
 * first eight. A result is the return value, in 64 bits, and then STACK_BYTES. The compiler's flags
 * give these sizes, ARGUMENT_COUNT, and the PE's PARAMETERS and ARGUMENTS.
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

int PE_NAME(PARAMETERS);

static uint64_t job[ARGUMENT_COUNT][BUFFER_BYTES / 8];
static uint64_t stack[STACK_BYTES / 8];
static int64_t status;

static void run_job(void) {
    status = PE_NAME(ARGUMENTS);
}

int main(int argc, char **argv) {
    static ucontext_t first, context, caller;
    static FILE *jobs, *results;
    if (argc != 3 || !(jobs = fopen(argv[1], "rb")) || !(results = fopen(argv[2], "wb")) ||
        getcontext(&first) != 0) {
        return 2;
    }
    while (fread(job, sizeof job, 1, jobs) == 1) {
        /* Every job starts from the same stack and the same registers. */
        memset(stack, 0xa5, sizeof stack);
        context = first;
        context.uc_stack.ss_sp = stack;
        context.uc_stack.ss_size = sizeof stack;
        context.uc_link = &caller;
        makecontext(&context, run_job, 0);
        if (swapcontext(&caller, &context) != 0 ||
            fwrite(&status, sizeof status, 1, results) != 1 ||
            fwrite(stack, sizeof stack, 1, results) != 1) {
            return 2;
        }
    }
    return fclose(results) == 0 ? 0 : 2;
}
