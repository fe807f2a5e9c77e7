//! The values that complete an option. Paths and the values that the help lists need no entry here.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use clap::{Arg, Command};
use clap_complete::engine::{
    ArgValueCompleter, CompletionCandidate, PathCompleter, ValueCompleter,
};
use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::simulation::Addresses;
use pqcha_results::Board;
use pqcha_runtime::{Op, Scheme, builtin_pes};
use pqcha_software::functions::{PreHash, StandardFunction};

/// Gives each option of `command`, and of the commands below it, the values that complete it.
pub(super) fn add_to(command: Command) -> Command {
    command.mut_args(with_values).mut_subcommands(add_to)
}

fn with_values(option: Arg) -> Arg {
    // An argument that has no `--name` is known by the name of its field.
    let name = option.get_long().unwrap_or(option.get_id().as_str());
    let completer = match name {
        "scheme" => names(schemes),
        "algorithm" => names(|| [schemes(), texts(["aes-256-gcm"])].concat()),
        "op" => names(|| texts(Op::ALL)),
        "function" => names(|| texts(StandardFunction::all().map(StandardFunction::name))),
        "device" => names(|| texts(["virtual", "rtl", "tapasco", "software"])),
        "core" => names_or_paths(|| texts(built_in_cores().iter().map(|core| &core.pe.name))),
        "preset" => names(presets),
        "link" => names_or_paths(|| texts(Board::ALL.iter().map(|board| board.name))),
        "pe" => names(|| [schemes(), pes()].concat()),
        "hang" => names(pes),
        "kernels" => names_or_paths(|| [texts(["all"]), schemes(), pes()].concat()),
        "transfer" => names(|| texts(["packed", "separate"])),
        "addresses" => names(|| texts(Addresses::ALL)),
        "bus-error" => names(|| texts(["read", "write"])),
        "power-up" => names(|| texts(["zeros", "ones", "random"])),
        "pre-hash" => names(|| texts(PreHash::ALL.iter().map(PreHash::name))),
        "damage" => names(|| texts(["flip", "swap", "cut"])),
        "command" => names_or_paths(Vec::new),
        _ => return option,
    };
    option.add(completer)
}

fn names(list: fn() -> Vec<String>) -> ArgValueCompleter {
    ArgValueCompleter::new(move |start: &OsStr| beginning_with(start, list()))
}

fn names_or_paths(list: fn() -> Vec<String>) -> ArgValueCompleter {
    ArgValueCompleter::new(move |start: &OsStr| {
        let mut candidates = beginning_with(start, list());
        candidates.extend(PathCompleter::any().complete(start));
        candidates
    })
}

fn beginning_with(start: &OsStr, mut names: Vec<String>) -> Vec<CompletionCandidate> {
    names.retain(|name| name.as_bytes().starts_with(start.as_encoded_bytes()));
    names.into_iter().map(CompletionCandidate::new).collect()
}

fn texts(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

fn schemes() -> Vec<String> {
    texts(Scheme::ALL)
}

fn pes() -> Vec<String> {
    texts(builtin_pes().iter().map(|pe| &pe.name))
}

fn presets() -> Vec<String> {
    texts(built_in_cores().iter().flat_map(Manifest::presets).collect::<BTreeSet<_>>())
}

fn built_in_cores() -> Vec<Manifest> {
    Manifest::built_in().unwrap_or_default()
}
