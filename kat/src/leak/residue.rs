//! The test of residue. New instances run one job each, with different values of a secret, and then idle.
//! A register that differs between them still depends on the secret.

use std::collections::{BTreeMap, BTreeSet};

use pqcha_devices::simulation::{BusError, Conditions, Direction, Instrument, Signals, State};
use pqcha_results::leak::{LeakResult, Residue, ResidueTest};
use pqcha_runtime::Error;
use pqcha_runtime::spec::{Function, Meaning};
use pqcha_software::secrets::{Choice, Secret};
use pqcha_system::Advance;
use rayon::prelude::*;

use super::call::AnyCall;
use super::selection::Tested;
use super::session::{Session, all_secrets, call_with};

/// The values that are compared. A flag of one bit is missed only if it is the same for all of them.
const CHOICES: [Choice; 5] =
    [Choice::REFERENCE, Choice::Drawn(1), Choice::Drawn(2), Choice::Zeros, Choice::Ones];

/// One way for a job to end.
struct Ending {
    /// Words for it that fit behind "after".
    name: &'static str,
    secret: Secret<AnyCall>,
    conditions: Conditions,
    /// How many calls the job stands for.
    calls: usize,
}

pub(super) fn run(
    session: &Session<'_>,
    functions: &[&Tested],
    signals: &Signals,
    result: &mut LeakResult,
) -> Result<(), Error> {
    let mut test = ResidueTest {
        registers: signals.register_count(),
        idle_cycles: session.settings.idle_cycles,
        jobs: 0,
        after: Vec::new(),
        findings: Vec::new(),
    };
    let mut findings = BTreeMap::new();
    for function in functions {
        if function.id.is_none() && can_refuse(&function.interface) {
            result.notes.push(format!(
                "for the residue after a refusal of {function}, give it arguments that it refuses"
            ));
        }
    }
    let secrets = all_secrets(functions);
    for (index, &(function, secret)) in secrets.iter().enumerate() {
        let title = &secret.description.title;
        let text =
            format!("residue, secret {} of {}: {function}, {title}", index + 1, secrets.len());
        (session.progress)(Advance::counted(text, index, secrets.len()));
        for ending in endings(session, function, secret)? {
            let states = match states_after(session, function, &ending) {
                // The timing test and `kat` report a core that cannot bear stalls.
                Err(Error::Hardware(_)) if ending.conditions.stalls.is_some() => {
                    let note =
                        format!("{function} fails under stalls, so no residue was sought there");
                    add_once(&mut result.notes, &note);
                    continue;
                }
                outcome => outcome?,
            };
            test.jobs += states.len();
            add_once(&mut test.after, ending.name);
            for name in differing(signals, &states) {
                let finding = findings.entry(name).or_insert_with(|| Residue {
                    name: name.into(),
                    secrets: Vec::new(),
                    after: Vec::new(),
                });
                add_once(&mut finding.secrets, &secret.description.name);
                add_once(&mut finding.after, ending.name);
            }
        }
    }
    if findings.keys().any(|name| signals.is_wire(name)) {
        let note =
            "the residue has wires that follow from no register, so a latch or a loop holds them";
        result.notes.push(note.into());
    }
    result.residue = findings.keys().map(|&name| name.into()).collect();
    test.findings = findings.into_values().collect();
    result.residue_test = Some(test);
    Ok(())
}

fn can_refuse(function: &Function) -> bool {
    function.returns.iter().any(|(_, meaning)| matches!(meaning, Meaning::Refused(_)))
}

fn add_once(list: &mut Vec<String>, word: &str) {
    if !list.iter().any(|listed| listed == word) {
        list.push(word.into());
    }
}

/// Lists the endings that the core has promised to handle.
fn endings(
    session: &Session<'_>,
    function: &Tested,
    secret: &Secret<AnyCall>,
) -> Result<Vec<Ending>, Error> {
    let interface = &function.interface;
    let usual = |name| Ending { name, secret: secret.clone(), conditions: session.calm, calls: 1 };
    let stalled = Conditions { stalls: Some(session.settings.seed), ..session.calm };
    let mut endings = vec![usual("a job"), Ending { conditions: stalled, ..usual("stalls") }];
    if function.takes_batches() {
        endings.push(Ending { calls: 2, ..usual("a batch") });
    }
    if let Some(secret) = secret.in_refused_calls().filter(|_| can_refuse(interface)) {
        endings.push(Ending { secret, ..usual("a refusal") });
    }
    if session.manifest.on_bus_error.is_some() {
        for bus_error in bus_errors(session, function, secret)? {
            let conditions = Conditions { bus_error: Some(bus_error), ..session.calm };
            endings.push(Ending { conditions, ..usual("a bus error") });
        }
    }
    Ok(endings)
}

/// Lists an error in the job's last read, when the core holds its inputs, and one in its first write.
fn bus_errors(
    session: &Session<'_>,
    function: &Tested,
    secret: &Secret<AnyCall>,
) -> Result<Vec<BusError>, Error> {
    let call = call_with(secret, Choice::REFERENCE)?;
    let cycles = session.cycles_of(function, &call)?;
    let errors = [
        BusError { direction: Direction::Read, burst: cycles.reads.bursts },
        BusError { direction: Direction::Write, burst: cycles.writes.bursts.min(1) },
    ];
    Ok(errors.into_iter().filter(|error| error.burst > 0).collect())
}

/// Runs a job for each value of the secret, and returns what the instances hold in one and the same cycle.
fn states_after(
    session: &Session<'_>,
    function: &Tested,
    ending: &Ending,
) -> Result<Vec<State>, Error> {
    let (_, calls) = ending.secret.calls(&CHOICES)?;
    let run_until = |until_cycle| -> Result<Vec<State>, Error> {
        let instrument =
            Instrument::State { idle_cycles: session.settings.idle_cycles, until_cycle };
        let read = |call: &AnyCall| {
            let calls = vec![call; ending.calls];
            session.read(function, &calls, instrument.clone(), ending.conditions)
        };
        let readings: Vec<_> = calls.par_iter().map(read).collect::<Result<_, _>>()?;
        Ok(readings.into_iter().filter_map(|reading| reading.into_state()).collect())
    };
    let states = run_until(0)?;
    let last_cycle = states.iter().map(|state| state.cycle).max().unwrap_or(0);
    if states.iter().all(|state| state.cycle == last_cycle) {
        return Ok(states);
    }
    run_until(last_cycle)
}

/// Names the registers in which any of `states` differs from the first.
fn differing<'a>(signals: &'a Signals, states: &[State]) -> BTreeSet<&'a str> {
    let Some((reference, others)) = states.split_first() else { return BTreeSet::new() };
    others.iter().flat_map(|other| signals.differing(reference, other)).collect()
}
