// The C interface of a Verilated core. All else in its library is hidden, so cores never meet.
// `ports.inc` lists the top module's ports.

#include <cstdio>
#include <cstring>
#include <exception>
#include <memory>
#include <new>
#include <sstream>
#include <stdexcept>
#include <string>

#include "Vcore.h"
#include "Vcore__Syms.h"
#include "Vcore___024root.h"
#include "verilated.h"
#if VM_COVERAGE
#include "verilated_cov.h"
#endif
#if VM_TRACE_VCD
#include "verilated_vcd_c.h"
#endif
#if VM_TRACE_SAIF
#include "verilated_saif_c.h"
#endif
#if PQCHA_NAMES_SIGNALS
#include "verilated_syms.h"
#endif

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {

// Half of a cycle of 1 ns, in picoseconds.
constexpr int HALF_CYCLE_PS = 500;

// How many levels of the hierarchy a waveform shows, which is more than any design has.
constexpr int TRACED_LEVELS = 99;

// Takes one variable: its scope, its name, and where it lies in the model's state.
using AddVariable = void (*)(void *list, const char *scope, const char *name, size_t offset,
                             size_t bytes);

// Takes the next bytes of a waveform.
using Append = void (*)(const void *sink, const char *bytes, size_t count);

#if VM_TRACE_VCD
// Hands the waveform to pqcha, which gives the file its mode and reports a full disk.
struct WaveformFile final : VerilatedVcdFile {
    Append append = nullptr;
    const void *sink = nullptr;

    bool open(const std::string &) override {
        return true;
    }
    void close() override {
    }
    ssize_t write(const char *bytes, ssize_t count) override {
        append(sink, bytes, count);
        return count;
    }
};
#endif

// One instance of the core, with all that its simulation needs.
struct Model {
    VerilatedContext context;
    std::unique_ptr<Vcore> core;
#if VM_TRACE_VCD
    WaveformFile file;
    VerilatedVcdC waveform{&file};
#endif
#if VM_TRACE_SAIF
    std::unique_ptr<VerilatedSaifC> saif;
#endif
    // The time that one evaluation advances.
    int half_cycle_ps = HALF_CYCLE_PS;
    // Where ROM files are sought, one folder a line.
    std::string folders;
    // Why the simulation cannot go on. It is empty while all is well.
    std::string error;
    // Until the reset has acted, registers hold anything, and a stop means nothing. Only the first
    // evaluation from zeros counts, for `initial` blocks that refuse a parameter.
    bool is_resetting = true;
    bool is_first_evaluation = true;
};

// The model that this thread works on. Verilator's callbacks are not told which it is.
thread_local Model *current = nullptr;

// Makes `model` the current one of this thread.
void enter(Model *model) {
    if (current != model) {
        current = model;
        Verilated::threadContextp(&model->context);
    }
}

// glibc allocates a thread's variables of a loaded library at their first use, and ends the process
// if it cannot. This uses ours, and those that `throw` needs, before the model takes any memory.
void claim_thread_storage() {
    Model *volatile ours = current;
    volatile bool of_runtime = std::current_exception() != nullptr;
    static_cast<void>(ours);
    static_cast<void>(of_runtime);
}

// Records the first error of the current model.
void fail(const char *file, int line, const std::string &what) {
    if (current->error.empty()) {
        current->error = what + " at " + (file ? file : "?") + ":" + std::to_string(line);
    }
}

} // namespace

// Verilator's own versions of these end the process.
void vl_finish(const char *file, int line, const char *) {
    fail(file, line, "$finish");
}

void vl_stop(const char *file, int line, const char *) {
    const bool starts_from_zeros = current->context.randReset() == 0;
    if (!current->is_resetting || (current->is_first_evaluation && starts_from_zeros)) {
        fail(file, line, "an assertion, $error, $fatal or $stop");
    }
}

void vl_fatal(const char *file, int line, const char *, const char *message) {
    fail(file, line, message);
    throw std::runtime_error(message);
}

void vl_warn(const char *file, int line, const char *, const char *message) {
    if (std::strstr(message, "not found")) {
        current->error = std::string("no ROM file ") + file + " beside the manifest or the sources";
    } else {
        std::fprintf(stderr, "%s:%d: %s\n", file ? file : "?", line, message);
    }
}

// $readmemh would look in the working directory. This takes the place of fopen in this library
// alone: it tries the name, and then its last part, in each of the core's folders.
extern "C" FILE *__real_fopen(const char *path, const char *mode);

extern "C" FILE *__wrap_fopen(const char *path, const char *mode) {
    if (mode[0] != 'r' || !current) {
        return __real_fopen(path, mode);
    }
    const size_t separator = std::string(path).find_last_of("/\\");
    const char *last_part = separator == std::string::npos ? path : path + separator + 1;
    for (const char *name : {path, last_part}) {
        std::istringstream folders(current->folders);
        for (std::string folder; std::getline(folders, folder);) {
            const std::string whole = name[0] == '/' ? name : folder + "/" + name;
            if (FILE *file = __real_fopen(whole.c_str(), mode)) {
                return file;
            }
        }
    }
    return nullptr;
}

// Makes a model.
// `power_up` is 0 for zeros, 1 for ones and 2 for random bits. `ports` gets each port's address.
// `plusarg` may be empty. Without a `sink` there is no waveform. Gives null if the host has no
// memory for the model.
EXPORT void *pqcha_create(int power_up, int seed, const char *folders, const char *plusarg,
                          [[maybe_unused]] Append append, const void *sink, void **ports) try {
    claim_thread_storage();
    Model *model = new Model;
    enter(model);
    model->folders = folders;
    model->context.threads(1);
    // Verilator stops a core that asks for a plusarg, unless it has been told which there are.
    model->context.commandArgs(*plusarg ? 1 : 0, &plusarg);
    model->context.randReset(power_up);
    model->context.randSeed(seed);
    model->context.assertOn(false);
    model->context.traceEverOn(sink != nullptr || VM_TRACE_SAIF);
    model->core.reset(new Vcore(&model->context, "core"));
#define PORT(name) *ports++ = &model->core->name;
#include "ports.inc"
#if VM_TRACE_VCD
    if (sink) {
        model->file.append = append;
        model->file.sink = sink;
        model->core->trace(&model->waveform, TRACED_LEVELS);
        model->waveform.open("waveform");
    }
#endif
    return model;
} catch (const std::bad_alloc &) {
    // The half-built model is leaked, since Verilator's destructors expect a whole one.
    current = nullptr;
    return nullptr;
}

// Turns the assertions on, once the reset has acted.
EXPORT void pqcha_end_reset(Model *model) {
    model->is_resetting = false;
    model->context.assertOn(true);
}

// Lets the logic follow the inputs, with no time passing. The next evaluation reports an error.
EXPORT void pqcha_settle(Model *model) {
    enter(model);
    try {
        model->core->eval();
    } catch (const std::exception &error) {
        fail(nullptr, 0, error.what());
    }
}

// Simulates half a cycle. Gives null, or why the simulation cannot go on.
EXPORT const char *pqcha_evaluate(Model *model) {
    enter(model);
    try {
        model->context.timeInc(model->half_cycle_ps);
        model->core->eval();
        model->is_first_evaluation = false;
#if VM_TRACE_VCD
        model->waveform.dump(model->context.time());
#endif
#if VM_TRACE_SAIF
        if (model->saif) {
            model->saif->dump(model->context.time());
        }
#endif
    } catch (const std::bad_alloc &) {
        return "the host has no memory left for it";
    } catch (const std::exception &error) {
        fail(nullptr, 0, error.what());
    }
    return model->error.empty() ? nullptr : model->error.c_str();
}

// Gives the one object in which every register, memory and wire of the core lies, and its size.
EXPORT const void *pqcha_state(Model *model, size_t *bytes) {
    *bytes = sizeof(Vcore__Syms);
    return model->core->rootp->vlSymsp;
}

// Calls `add` for every variable that holds bits, if the library names its signals.
EXPORT void pqcha_variables(Model *model, AddVariable add, void *list) {
#if PQCHA_NAMES_SIGNALS
    const char *state = reinterpret_cast<const char *>(model->core->rootp->vlSymsp);
    for (const auto &[scope_name, scope] : *model->context.scopeNameMap()) {
        if (!scope->varsp()) {
            continue;
        }
        for (const auto &[name, variable] : *scope->varsp()) {
            const VerilatedVarType type = variable.vltype();
            const bool holds_bits = type >= VLVT_UINT8 && type != VLVT_STRING && type != VLVT_REAL;
            if (holds_bits && !variable.isParam()) {
                const size_t offset = static_cast<const char *>(variable.datap()) - state;
                add(list, scope_name, name, offset, variable.totalSize());
            }
        }
    }
#else
    static_cast<void>(model);
    static_cast<void>(add);
    static_cast<void>(list);
#endif
}

// Begins to sum up the switching activity for the SAIF file `path`, if the library can.
EXPORT void pqcha_open_saif(Model *model, const char *path, int half_cycle_ps) try {
    enter(model);
    model->half_cycle_ps = half_cycle_ps;
#if VM_TRACE_SAIF
    // The file's duration counts from time 0.
    model->context.time(0);
    model->saif = std::make_unique<VerilatedSaifC>();
    model->core->trace(model->saif.get(), TRACED_LEVELS);
    model->saif->open(path);
    model->saif->dump(model->context.time());
#else
    static_cast<void>(path);
#endif
} catch (const std::exception &error) {
    fail(nullptr, 0, error.what());
}

// Writes the SAIF file that is open.
EXPORT void pqcha_close_saif(Model *model) try {
    enter(model);
#if VM_TRACE_SAIF
    if (model->saif) {
        model->saif->close();
    }
    model->saif.reset();
#endif
} catch (const std::exception &error) {
    fail(nullptr, 0, error.what());
}

// Hands all of the waveform so far to pqcha.
EXPORT void pqcha_flush(Model *model) {
    enter(model);
#if VM_TRACE_VCD
    model->waveform.flush();
#endif
}

// Writes the coverage so far to the file `path`, if the library counts any.
EXPORT void pqcha_write_coverage(Model *model, const char *path) try {
    enter(model);
#if VM_COVERAGE
    model->context.coveragep()->write(path);
#else
    static_cast<void>(path);
#endif
} catch (const std::exception &) {
    // The caller finds that the file is missing.
}

// Ends the model, and overwrites all that the core held.
EXPORT void pqcha_destroy(Model *model) try {
    pqcha_close_saif(model);
#if VM_TRACE_VCD
    model->waveform.close();
#endif
    // The core frees its state itself, and runs its destructor first. So the state that held the
    // secrets is ended and overwritten here, and the core finds a new one in its place.
    Vcore__Syms *state = model->core->rootp->vlSymsp;
    state->~Vcore__Syms();
    explicit_bzero(static_cast<void *>(state), sizeof *state);
    new (state) Vcore__Syms(&model->context, "core", model->core.get());
    model->core.reset();
    delete model;
    current = nullptr;
} catch (const std::bad_alloc &) {
    // The model is leaked, since Verilator's destructors expect a whole one.
    current = nullptr;
}
