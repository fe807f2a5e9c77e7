//! PEs with a count, whose every call is right alone.

use std::num::NonZeroUsize;
use std::sync::Arc;

use pqcha_devices::card::{Card, Ending, HostedKernel, Logic, Memory};
use pqcha_kat::{Kind as RecordKind, Plan, Summary, Verdict};
use pqcha_runtime::spec::{Kind, PeSpec, register};

use crate::broken::{pe, target};
use crate::samples::{Folder, generated};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    /// Every call after a refused one is refused.
    StickyRefusal,
    /// Every call uses the first key.
    StaleKey,
    /// Every call uses the first input that is no key.
    StaleInput,
    /// A shared key is checked only for the first call.
    SharedKeyCheckedOnce,
    /// The status of the first or the last call is always 0.
    FirstStatusLost,
    LastStatusLost,
    /// So is that of every call at an odd index.
    OddStatusesLost,
    /// The index of a call has this many bits.
    IndexBits(u32),
    /// The index has this many bits only for the input with this name.
    InputIndexBits(&'static str, u32),
    /// A start with more calls than this returns -4.
    MostCalls(u64),
}

/// Describes the built-in PE `name` with a count, statuses and the flag for a shared key.
fn with_count(name: &str) -> PeSpec {
    let mut pe = pe(name).clone();
    let mut function = pe.functions.remove(0);
    for (name, kind) in
        [("count", Kind::Count), ("statuses", Kind::Statuses), ("same_key", Kind::SameKey)]
    {
        let index = function.arguments.len();
        function = function.with(name, register(index), kind);
    }
    pe.functions.push(function);
    pe
}

/// Runs the real kernel of the PE `name` once for each call of a start.
fn run_start(name: &str, fault: Fault, registers: &[u64], memory: &Memory) -> i32 {
    let arguments = &pe(name).functions[0].arguments;
    let &[count, statuses, same_key] = &registers[arguments.len()..][..3] else { unreachable!() };
    if matches!(fault, Fault::MostCalls(most) if count > most) {
        return -4;
    }
    let scalar =
        |name: &str| Some(registers[arguments.iter().position(|argument| argument.name == name)?]);
    let mut has_refused = false;
    for call in 0..count {
        let mut own = registers.to_vec();
        for (address, argument) in own.iter_mut().zip(arguments) {
            let Some(buffer) = argument.kind.buffer() else { continue };
            let index = match fault {
                _ if buffer.key && (same_key == 1 || fault == Fault::StaleKey) => 0,
                Fault::StaleInput if !buffer.key && matches!(argument.kind, Kind::Input(_)) => 0,
                Fault::IndexBits(bits) => call % (1 << bits),
                Fault::InputIndexBits(name, bits) if argument.name == name => call % (1 << bits),
                _ => call,
            };
            let room = buffer.room.as_ref().map_or(0, |room| room.resolve(scalar).unwrap());
            let item = room.max(buffer.size.resolve(scalar).unwrap());
            *address += index * item.next_multiple_of(64) as u64;
        }
        let ending = HostedKernel::new(pe(name).id).unwrap().run(&own, memory).unwrap();
        let Ending::Return(status) = ending else { unreachable!() };
        let status = match fault {
            Fault::StickyRefusal if has_refused => -2,
            Fault::SharedKeyCheckedOnce if same_key == 1 && call > 0 => 0,
            Fault::FirstStatusLost if count > 1 && call == 0 => 0,
            Fault::LastStatusLost if count > 1 && call == count - 1 => 0,
            Fault::OddStatusesLost if call % 2 == 1 => 0,
            _ => status as i32,
        };
        has_refused |= status != 0;
        memory.write(statuses + 4 * call, &status.to_le_bytes()).unwrap();
    }
    0
}

/// Runs `plan` on a card that has only `pe`, which is a built-in PE with a count and with `fault`.
fn run_on(pe: PeSpec, fault: Fault, plan: &Plan) -> Summary {
    let name = crate::broken::pe(&pe.name).name.as_str();
    let logic = move |registers: &[u64], memory: &Memory| {
        Ok(Ending::Return(u64::from(run_start(name, fault, registers, memory) as u32)))
    };
    let card = Card::builder().pe(pe.id, name, [logic; 2]).build();
    pqcha_kat::run(&target(Arc::new(card)).with_cores(vec![pe]), plan, &mut |_, _| ())
}

/// Runs `plan` on the PE `name` with a count and with `fault`.
pub fn run_with_count(name: &str, fault: Fault, plan: &Plan) -> Summary {
    run_on(with_count(name), fault, plan)
}

fn run_checks(pe: PeSpec, fault: Fault) -> Summary {
    let folder = Folder::new();
    let mut plan = Plan::default();
    plan.files = vec![folder.write("file.rsp", generated(pe.functions[0].scheme.unwrap(), 2))];
    let summary = run_on(pe, fault, &plan);
    assert_eq!(summary.count(RecordKind::Vectors).passed, 2, "{summary}");
    summary
}

#[track_caller]
fn fails(name: &str, fault: Fault, words: &[&str]) -> String {
    let summary = run_checks(with_count(name), fault);
    let report = summary.to_string();
    assert_eq!(summary.verdict(), Verdict::Failed, "{report}");
    assert!(words.iter().all(|words| report.contains(words)), "no {words:?} in\n{report}");
    assert!(!report.contains(" misses "), "a fault of a batch is no gap in a series:\n{report}");
    report
}

#[test]
fn sound_pes_with_a_count_pass_their_batches() {
    for name in [
        "mlkem512_keygen",
        "mlkem512_enc",
        "mlkem512_dec",
        "kyber2_enc",
        "dilithium2_sign",
        "mldsa44_verify",
    ] {
        let summary = run_checks(with_count(name), Fault::None);
        assert_eq!(summary.verdict(), Verdict::Passed, "{summary}");
    }
}

#[test]
fn a_refusal_that_sticks() {
    fails(
        "mlkem512_enc",
        Fault::StickyRefusal,
        &["it is right alone, and wrong at index 64", "that status seems to stick"],
    );
}

#[test]
fn a_key_that_does_not_move_on() {
    fails("kyber2_enc", Fault::StaleKey, &["with several keys", "it has used the key at index 0"]);
    fails("dilithium2_sign", Fault::StaleKey, &["a batch of 3 with several keys"]);
}

#[test]
fn an_input_that_does_not_move_on() {
    fails("kyber2_enc", Fault::StaleInput, &["it is right alone, and wrong at index 1"]);
}

#[test]
fn a_shared_key_that_is_checked_once() {
    for name in ["mlkem512_enc", "mlkem512_dec"] {
        fails(
            name,
            Fault::SharedKeyCheckedOnce,
            &["a batch whose calls share an invalid key", "all under one key"],
        );
    }
}

#[test]
fn a_refusal_that_is_lost_at_either_end() {
    fails("mlkem512_enc", Fault::FirstStatusLost, &["with an invalid key first"]);
    fails("mlkem512_dec", Fault::LastStatusLost, &["with an invalid key last"]);
    fails("mldsa44_verify", Fault::FirstStatusLost, &["with an altered signature first"]);
}

#[test]
fn an_index_that_wraps_at_64_or_256() {
    for name in ["kyber2_keygen", "kyber2_enc", "kyber2_dec", "mlkem512_enc"] {
        fails(name, Fault::IndexBits(6), &["wrong at index 64"]);
        fails(name, Fault::IndexBits(8), &["wrong at index 256"]);
    }
}

#[test]
fn a_pe_that_cannot_refuse_still_gets_a_long_batch() {
    let mut pe = with_count("mlkem512_enc");
    pe.functions[0].returns.truncate(1);
    let summary = run_checks(pe, Fault::IndexBits(8));
    assert!(summary.to_string().contains("wrong at index 256"), "{summary}");
}

#[test]
fn the_index_of_one_input_that_wraps_at_256() {
    for (name, inputs) in [
        ("mlkem512_enc", &["pk", "buf"][..]),
        ("mlkem512_dec", &["sk", "ct"]),
        ("dilithium2_verify", &["pk", "sm"]),
    ] {
        for input in inputs {
            let report = fails(name, Fault::InputIndexBits(input, 8), &["it is right alone"]);
            assert!(!report.contains("seems to stick"), "{report}");
        }
    }
}

#[test]
fn a_signature_that_is_accepted_only_in_a_batch_is_not_blamed_on_an_address() {
    let report = run_checks(with_count("dilithium2_verify"), Fault::OddStatusesLost).to_string();
    assert!(report.contains("it is right alone, and wrong at index 1 "), "{report}");
    assert!(!report.contains("does not move on"), "{report}");
}

#[test]
fn a_count_with_a_limit_is_a_fault_unless_the_limit_is_stated() {
    let mut pe = with_count("kyber2_dec");
    let summary = run_checks(pe.clone(), Fault::MostCalls(100));
    assert_eq!(summary.verdict(), Verdict::DeviceFailed, "{summary}");
    assert!(summary.to_string().contains("give that as `most`"), "{summary}");

    pe.functions[0].most_calls = NonZeroUsize::new(100).unwrap();
    let summary = run_checks(pe, Fault::MostCalls(100));
    assert_eq!(summary.verdict(), Verdict::Passed, "{summary}");
}
