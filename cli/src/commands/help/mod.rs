//! Completes the help that clap derives from the doc comments.
//!
//! `-h` has the first sentence of each common option, and one example. `--help` has all options in full,
//! and all examples. `examples` holds those, and `overview` lists the commands by their jobs.

mod examples;
mod overview;

use clap::builder::StyledStr;
use clap::{Arg, Command};
pub use examples::examples;

use super::sweep;
use crate::options::heading;
use crate::process::exit;

/// Completes the help of the whole `program`.
pub fn complete(program: Command) -> Command {
    let template = overview::template(&program);
    complete_command(program, "pqcha").help_template(template)
}

/// Returns what the manual says of the exit codes of the command with this `full_name`.
pub fn exit_codes(full_name: &str) -> &'static str {
    match full_name {
        "pqcha sweep" => sweep::HELP,
        "pqcha exec" => "The exit code is the program's, or 128 plus the signal that has ended it.",
        _ => exit::HELP,
    }
}

fn complete_command(command: Command, full_name: &str) -> Command {
    let all = examples(full_name);
    let short_end = format!(
        "{}\n`{full_name} --help` has every option in full, and all examples.",
        list_examples(&command, &all[..all.len().min(1)])
    );
    let mut long_end = list_examples(&command, all);
    // A command may end its help with a text of its own.
    if let Some(own_end) = command.get_after_long_help().or(command.get_after_help()) {
        long_end += &format!("\n{}", own_end.ansi());
    }
    command
        .after_help(short_end)
        .after_long_help(long_end)
        .mut_args(with_short_help)
        .mut_subcommands(|below| {
            let full_name = format!("{full_name} {}", below.get_name());
            complete_command(below, &full_name)
        })
}

fn list_examples(command: &Command, examples: &[examples::Example]) -> String {
    let header = command.get_styles().get_header();
    let literal = command.get_styles().get_literal();
    let mut text = format!("{header}Examples:{header:#}\n");
    for (purpose, line) in examples {
        text += &format!("  {purpose}:\n    {literal}{line}{literal:#}\n");
    }
    text
}

/// Keeps the whole text of `option` for `--help`. `-h` gets its first sentence, if the option is common.
fn with_short_help(option: Arg) -> Arg {
    let is_rare = option.get_help_heading().is_some_and(|name| heading::RARE.contains(&name));
    let Some(whole) = option.get_long_help().or(option.get_help()).map(StyledStr::to_string) else {
        return option;
    };
    let end = [". ", " [default: "].iter().filter_map(|mark| whole.find(mark)).min();
    let first_sentence = whole[..end.unwrap_or(whole.len())].to_owned();
    option.help(first_sentence).long_help(whole).hide_short_help(is_rare)
}
