//! The examples of each command, for its help and its manual page.

/// What an example is for, and its line for a shell.
pub type Example = (&'static str, &'static str);

/// Returns the examples of the command with this `full_name`, such as `pqcha core init`. The first is
/// the one that `-h` shows.
pub fn examples(full_name: &str) -> &'static [Example] {
    let entry = EXAMPLES.iter().find(|(name, _)| *name == full_name);
    entry.map_or(&[], |(_, examples)| examples)
}

#[rustfmt::skip]
const EXAMPLES: &[(&str, &[Example])] = &[
    ("pqcha", &[
        ("Test the built-in ML-KEM core under Verilator", "pqcha kat --core mlkem"),
        ("Run a vector file on a card", "pqcha kat PQCkemKAT_2400.rsp --device tapasco"),
        ("Measure a core", "pqcha bench --core mlkem --scheme ml-kem-768 -o bench.json"),
        ("Turn the result into a page", "pqcha report bench.json"),
    ]),
    ("pqcha kat", &[
        ("Test a Verilog core under Verilator", "pqcha kat --core mlkem --preset small --scheme ml-kem-768"),
        ("Run the twelve official sets on the virtual card", "pqcha kat"),
        ("Run a vector file on a card", "pqcha kat PQCkemKAT_2400.rsp --device tapasco"),
        ("Write one record's signals", "pqcha kat --core core.toml --op decaps --record 7 --waveform w.vcd"),
        ("Let nothing be skipped, and write a report for CI", "pqcha kat vectors/ --strict --junit kat.xml"),
    ]),
    ("pqcha leak", &[
        ("Run all three tests on one call", "pqcha leak --core mlkem --scheme ml-kem-512 --op decaps"),
        ("Test only the timing", "pqcha leak --core sha3 --test timing"),
        ("Keep a longer test of power for a report", "pqcha leak --core core.toml --test power --traces 20000 -o leak.json"),
    ]),
    ("pqcha mutate", &[
        ("Plant 50 faults in the SHA-3 core", "pqcha mutate --core sha3 --function sha3-256 --count 50"),
        ("See what the longer checks catch as well", "pqcha mutate --core core.toml --thorough"),
    ]),
    ("pqcha generate", &[
        ("Write the published file of a scheme", "pqcha generate kyber768 -o PQCkemKAT_2400.rsp"),
        ("Write 1000 records with hedged signatures", "pqcha generate ml-dsa-65 --count 1000 --hedged -o hedged.rsp"),
        ("Write the checks for a testbench of your own", "pqcha generate ml-kem-768 --checks --format hex -o checks"),
    ]),
    ("pqcha trace", &[
        ("Print every value of an official record", "pqcha trace --scheme ml-kem-768 --record 7"),
        ("Print two values of its key generation", "pqcha trace --scheme ml-kem-768 --op keygen --value rho,t_hat"),
        ("Write a check's values for $readmemh", "pqcha trace --scheme ml-dsa-44 --check 31 --format hex -o values"),
    ]),
    ("pqcha bench", &[
        ("Count a core's cycles, and keep the result", "pqcha bench --core mlkem --scheme ml-kem-768 -o bench.json"),
        ("Time a card, with and without batches", "pqcha bench --device tapasco --scheme kyber768 --batch 1,256"),
        ("Measure a card's link", "pqcha bench --device tapasco --calibrate -o link.json"),
        ("Project a core onto that link", "pqcha bench --core mlkem --link link.json --mhz 250"),
    ]),
    ("pqcha partition", &[
        ("Compare the cuts of one scheme", "pqcha partition --scheme ml-kem-768 --limit 10"),
        ("Do so for another card and another small CPU", "pqcha partition --link au280 --cpu-mhz 50 -o cuts.json"),
    ]),
    ("pqcha synth", &[
        ("Estimate the small ML-KEM core, and keep the result", "pqcha synth --core mlkem --preset small -o small.json"),
        ("Estimate it with a parameter of your own", "pqcha synth --core mlkem --parameter Butterflies=4"),
        ("Place and route the SHA-3 core on an ECP5, for its Fmax", "pqcha synth --core sha3 --route --part 45F-8"),
    ]),
    ("pqcha sweep", &[
        ("Run a sweep on this machine, two steps at once", "pqcha sweep jobs/mlkem-open.toml -j 2"),
        ("See what it would do", "pqcha sweep jobs/first.toml --dry-run"),
        ("Run it on Slurm, and wait for the results", "pqcha sweep jobs/table1.toml --slurm --wait"),
        ("Print the results so far as CSV", "pqcha sweep jobs/table1.toml --collect --csv"),
    ]),
    ("pqcha compare", &[
        ("Show what a change to a core has done", "pqcha compare old.json new.json"),
        ("Fail in CI if a figure is over 5% worse", "pqcha compare old.json new.json --fail-over 5"),
        ("Rank three designs, each a folder of results", "pqcha compare tiny/ small/ fast/"),
    ]),
    ("pqcha report", &[
        ("Set two designs side by side in report.html", "pqcha report small.json fast.json"),
        ("Also write the plots and tables for a paper", "pqcha report bench.json kat.json -o core.html --files paper"),
    ]),
    ("pqcha core", &[
        ("Draft a manifest for a folder of Verilog", "pqcha core init rtl"),
        ("Hash three bytes on the SHA-3 core", "pqcha core run sha3 sha3-256 m=616263"),
    ]),
    ("pqcha core init", &[
        ("Draft core.toml for a folder of Verilog", "pqcha core init rtl"),
        ("Draft it for one module of an IP zip", "pqcha core init ip.zip --top my_kem -o my_kem/core.toml"),
    ]),
    ("pqcha core run", &[
        ("Hash three bytes on the SHA-3 core", "pqcha core run sha3 sha3-256 m=616263"),
        ("Hash a file, and write the signals", "pqcha core run sha3 sha3-256 m=@message --waveform w.vcd"),
    ]),
    ("pqcha hls", &[
        ("Make Verilog of one PE", "pqcha hls mlkem768_enc --tool bambu"),
        ("Make it of a scheme's three PEs at once", "pqcha hls ml-dsa-65 --tool vitis --board au280 --mhz 300 -j 3"),
    ]),
    ("pqcha export", &[
        ("Write a workspace", "pqcha export workspace"),
        ("Add a core of your own to it as IP", "pqcha export workspace --core core.toml"),
    ]),
    ("pqcha keygen", &[
        ("Make a key pair on the virtual card", "pqcha keygen ml-kem-768 --pk kem.pk --sk kem.sk"),
        ("Make one on a card", "pqcha keygen ml-dsa-65 --pk dsa.pk --sk dsa.sk --device tapasco"),
    ]),
    ("pqcha encaps", &[
        ("Write a ciphertext, and print its secret", "pqcha encaps ml-kem-768 --pk kem.pk --ct kem.ct"),
        ("Write both to files", "pqcha encaps ml-kem-768 --pk kem.pk --ct kem.ct --ss secret"),
    ]),
    ("pqcha decaps", &[
        ("Print the secret of a ciphertext", "pqcha decaps ml-kem-768 --sk kem.sk --ct kem.ct"),
        ("Recover it on a Verilog core", "pqcha decaps ml-kem-768 --sk kem.sk --ct kem.ct --core mlkem"),
    ]),
    ("pqcha sign", &[
        ("Sign a file", "pqcha sign ml-dsa-65 message --sk dsa.sk --signature message.sig"),
        ("Sign its digest, in a context", "pqcha sign ml-dsa-65 message --sk dsa.sk --pre-hash SHA2-512 --context lab"),
    ]),
    ("pqcha verify", &[
        ("Check the signature of a file", "pqcha verify ml-dsa-65 message --pk dsa.pk --signature message.sig"),
    ]),
    ("pqcha status", &[
        ("Show all devices and tools", "pqcha status"),
        ("Show one card, and exit with 3 if it cannot be opened", "pqcha status --device tapasco"),
    ]),
    ("pqcha exec", &[
        ("Run your host program with four instances of a PE", "pqcha exec --pe kyber3_enc:4 -- ./host"),
        ("Run it against a Verilog core", "pqcha exec --core core.toml -- ./host"),
    ]),
    ("pqcha completions", &[
        ("Complete in bash, with this line in ~/.bashrc", "source <(pqcha completions bash)"),
        ("In zsh, with this line in ~/.zshrc after compinit", "source <(pqcha completions zsh)"),
        ("In fish", "pqcha completions fish > ~/.config/fish/completions/pqcha.fish"),
    ]),
    ("pqcha man", &[
        ("Install the pages for yourself", "pqcha man ~/.local/share/man/man1"),
    ]),
];
