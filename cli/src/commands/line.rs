//! Defines the whole command line, and parses this process's.

use std::env;

use clap::parser::ValueSource;
use clap::{ArgMatches, ColorChoice, CommandFactory, FromArgMatches};
use pqcha_system::Hint;

use super::{Command, help};
use crate::process::{exit, terminal};

/// Verifies and measures post-quantum cryptography hardware: Kyber, Dilithium, ML-KEM and ML-DSA as
/// TaPaSCo processing elements (PEs).
#[derive(clap::Parser)]
#[command(version, after_help = exit::HELP, max_term_width = 100)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,

    /// Show pass and fail in colour: auto, always or never. The default, `auto`, does so
    /// on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value_t, display_order = usize::MAX)]
    #[arg(hide_default_value = true, hide_possible_values = true)]
    color: ColorChoice,
}

/// Returns every command with its options and its help.
fn definition() -> clap::Command {
    help::complete(CommandLine::command())
}

/// Returns the commands that are meant for users. clap cannot remove one, so the rest is copied.
pub fn public_definition() -> clap::Command {
    let all = definition();
    clap::Command::new("pqcha")
        .version(env!("CARGO_PKG_VERSION"))
        .about(all.get_about().cloned().unwrap_or_default())
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()).cloned())
        .subcommand_required(true)
}

/// Parses the command line, chooses the colours, and keeps the user's options for hints.
pub fn parse() -> Result<Command, clap::Error> {
    let mut definition = definition();
    let matches = definition.try_get_matches_from_mut(env::args_os());
    let matches = matches.inspect_err(|_| terminal::choose_colour(colour_without_clap()))?;
    let CommandLine { command, color } = CommandLine::from_arg_matches(&matches)?;
    // Another pqcha reads what a worker prints.
    terminal::choose_colour(if command.is_worker() { ColorChoice::Never } else { color });
    Hint::remember(typed_options(&definition, &matches));
    Ok(command)
}

/// Finds `--color` for the help or for a mistake, in which cases clap gives no option's value.
fn colour_without_clap() -> ColorChoice {
    let words: Vec<_> = env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let mut words = words.iter().flat_map(|word| word.splitn(2, '='));
    let value = words.find(|word| *word == "--color").and_then(|_| words.next());
    value.and_then(|value| value.parse().ok()).unwrap_or_default()
}

/// Lists the options that the user has given to the innermost command, with their values as typed.
fn typed_options(command: &clap::Command, matches: &ArgMatches) -> Vec<(String, String)> {
    if let Some((name, inner_matches)) = matches.subcommand()
        && let Some(inner_command) = command.find_subcommand(name)
    {
        return typed_options(inner_command, inner_matches);
    }
    let mut typed = Vec::new();
    for option in command.get_arguments().filter(|option| option.get_action().takes_values()) {
        let id = option.get_id().as_str();
        if let Some(name) = option.get_long()
            && matches.value_source(id) == Some(ValueSource::CommandLine)
        {
            let values = matches.get_raw(id).into_iter().flatten();
            typed.extend(values.map(|value| (format!("--{name}"), value.to_string_lossy().into())));
        }
    }
    typed
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lists the full names of `command` and of all commands below it.
    fn full_names(command: &clap::Command, full_name: &str) -> Vec<String> {
        let mut names = vec![full_name.to_owned()];
        for below in command.get_subcommands() {
            names.extend(full_names(below, &format!("{full_name} {}", below.get_name())));
        }
        names
    }

    #[test]
    fn every_command_has_examples_of_itself_and_each_of_them_parses() {
        for name in full_names(&public_definition(), "pqcha") {
            let examples = help::examples(&name);
            assert!(!examples.is_empty(), "`{name}` has no example");
            for (_, line) in examples {
                let mut parts_for_shell = line.split(['(', ')', '>']);
                let call = parts_for_shell.find(|part| part.starts_with(&name)).expect(line);
                if let Err(mistake) = definition().try_get_matches_from(call.split_whitespace()) {
                    panic!("{line}\n{mistake}");
                }
            }
        }
    }

    #[test]
    fn the_overview_lists_each_public_command_once() {
        let overview = definition().render_help().to_string();
        for command in definition().get_subcommands() {
            let listed = overview.matches(&format!("\n  {} ", command.get_name())).count();
            assert_eq!(listed, usize::from(!command.is_hide_set()), "{}", command.get_name());
        }
    }
}
