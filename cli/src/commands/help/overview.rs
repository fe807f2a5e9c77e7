//! The list of commands in `pqcha --help`, grouped by their jobs.

use clap::Command;

/// Each job, with its commands.
const JOBS: [(&str, &[&str]); 5] = [
    ("Verify", &["kat", "leak", "mutate", "generate", "trace"]),
    ("Measure and compare", &["bench", "partition", "synth", "sweep", "compare", "report"]),
    ("Build for an FPGA", &["core", "hls", "export"]),
    ("Make one call", &["keygen", "encaps", "decaps", "sign", "verify"]),
    ("This machine", &["status", "exec", "completions", "man"]),
];

/// The width of the column of names.
const NAME_WIDTH: usize = 11;

/// Makes the template of the help of `program`. clap's own has one heading for all commands.
pub(super) fn template(program: &Command) -> String {
    let header = program.get_styles().get_header();
    let literal = program.get_styles().get_literal();
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (job, names) in JOBS {
        template += &format!("\n{header}{job}:{header:#}\n");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let name = command.get_name();
            let about = command.get_about().unwrap_or_default();
            template += &format!("  {literal}{name:NAME_WIDTH$}{literal:#}  {about}\n");
        }
    }
    template + &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}")
}
