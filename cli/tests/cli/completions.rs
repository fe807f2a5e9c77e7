//! The scripts of `pqcha completions`, in the shells themselves.

use crate::sandbox::{Ran, Sandbox};

/// Each beginning of a line, with all the words that complete it.
const CASES: [(&str, &[&str]); 12] = [
    ("pqcha ben", &["bench"]),
    ("pqcha sweep-", &[]),
    ("pqcha core i", &["init"]),
    ("pqcha kat --thor", &["--thorough"]),
    ("pqcha kat --scheme ml-kem-", &["ml-kem-1024", "ml-kem-512", "ml-kem-768"]),
    ("pqcha bench --op de", &["decaps"]),
    ("pqcha status --device t", &["tapasco"]),
    ("pqcha leak --core m", &["mine.toml", "mldsa", "mlkem"]),
    ("pqcha synth --preset s", &["small"]),
    ("pqcha hls all --board au", &["au280"]),
    ("pqcha keygen dilithium", &["dilithium2", "dilithium3", "dilithium5"]),
    ("pqcha report r", &["result.json"]),
];

/// Runs each case through `script`, which gets the line as its argument and prints a word on each line.
#[track_caller]
fn assert_completes(shell: &str, options: &[&str], script: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("mine.toml", "");
    sandbox.write("result.json", "");
    sandbox.write("script", script);
    for (line, expected) in CASES {
        let ran = Ran::from(sandbox.program(shell).args(options).args(["script", line]));
        let mut words: Vec<_> =
            ran.out.lines().filter_map(|line| line.split_whitespace().next()).collect();
        words.sort_unstable();
        assert_eq!(words, expected, "{line}\n{}", ran.err);
    }
}

/// Calls the function that the script has registered, as bash does at a Tab.
const BASH: &str = r#"
source <(pqcha completions bash)
read -ra COMP_WORDS <<< "${1//=/ = }"
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
function=$(complete -p pqcha | sed 's/.*-F \([^ ]*\).*/\1/')
"$function" pqcha "${COMP_WORDS[COMP_CWORD]}"
printf '%s\n' "${COMPREPLY[@]}"
"#;

/// zsh completes only in its line editor, so this stands in for the functions that lead there.
const ZSH: &str = r#"
typeset -A compstate=(nmatches 0)
compdef() { function=$1 }
_describe() {
    for word in "$@"; [[ ${(Pt)word} == array* ]] && print -l -- ${${(P)word}%%:*}
    ((compstate[nmatches] += 1))
}
compset() { }
_files() { print -u2 files }
source <(pqcha completions zsh)
words=(${(z)1})
CURRENT=$#words
$function
"#;

#[test]
fn bash_completes_commands_options_values_and_files() {
    assert_completes("bash", &[], BASH);
}

#[test]
fn bash_completes_a_value_after_an_equals_sign() {
    let sandbox = Sandbox::new();
    let line = "pqcha kat --core=mlkem --op=si";
    let ran = Ran::from(sandbox.program("bash").args(["-c", BASH, "bash", line]));
    assert_eq!(ran.out, "sign\n");
}

#[test]
#[ignore = "needs zsh"]
fn real_zsh_completes_commands_options_values_and_files() {
    assert_completes("zsh", &["-f"], ZSH);
}

#[test]
#[ignore = "needs zsh"]
fn real_zsh_completes_a_path_itself_where_pqcha_offers_nothing() {
    let sandbox = Sandbox::new();
    for (line, asked) in [
        ("pqcha report $PWD/b", "files\n"),
        ("pqcha kat --core my\\ ", "files\n"),
        ("pqcha ben", ""),
    ] {
        let ran = Ran::from(sandbox.program("zsh").args(["-fc", ZSH, "zsh", line]));
        assert_eq!(ran.err, asked, "{line}");
    }
}

#[test]
#[ignore = "needs fish"]
fn real_fish_completes_commands_options_values_and_files() {
    assert_completes(
        "fish",
        &["--no-config"],
        "pqcha completions fish | source; complete -C $argv[1]",
    );
}
