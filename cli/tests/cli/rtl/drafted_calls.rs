//! What `pqcha core init` makes of a core's arguments: their directions, and the NIST call that fits.

use crate::sandbox::Sandbox;

/// Writes the folder `syn` as Vitis HLS does, for the kernel `top`. Each of `arguments` has 64 bits.
fn with_kernel(top: &str, arguments: &[&str]) -> Sandbox {
    let mut text =
        "// 0x00 : Control signals\n//        bit 0  - ap_start (Read/Write/COH)\n".to_owned();
    for (index, name) in arguments.iter().enumerate() {
        for offset in [0x20 + 0x10 * index, 0x24 + 0x10 * index] {
            text += &format!(
                "// {offset:#x} : Data signal of {name}\n//        bit 31~0 - {name} (Read/Write)\n"
            );
        }
    }
    text +=
        &format!("module {top} (input s_axi_control_AWVALID, output m_axi_gmem_ARLEN); endmodule");
    let sandbox = Sandbox::new();
    sandbox.write(&format!("syn/verilog/{top}.v"), text);
    sandbox
}

/// The name, the direction, the type and the interface of one argument in a report.
type Reported<'a> = [&'a str; 4];

fn write_xml_report(sandbox: &Sandbox, top: &str, arguments: &[Reported]) {
    let mut text = format!(
        "<profile><UserAssignments><TopModelName>{top}</TopModelName></UserAssignments><Args>"
    );
    for [name, direction, c_type, interface] in arguments {
        text += &format!(
            r#"<Arg ArgName="{name}" direction="{direction}" srcType="{c_type}">
              <hwRefs><hwRef interface="{interface}" direction="in"/></hwRefs></Arg>"#
        );
    }
    sandbox.write("syn/report/csynth.xml", text + "</Args></profile>");
}

fn write_text_report(sandbox: &Sandbox, top: &str, arguments: &[Reported]) {
    let mut types = "| Argument | Direction | Datatype |\n+---+\n".to_owned();
    let mut mapping = "| Argument | HW Interface | HW Type |\n+---+\n".to_owned();
    for [name, direction, c_type, interface] in arguments {
        types += &format!("| {name}  | {direction} | {c_type} |\n");
        mapping += &format!("| {name} | {interface} | interface |\n");
    }
    let text = format!(
        "== Synthesis Summary Report of '{top}'\n* Top Function Arguments\n+---+\n{types}+---+\n\n\
         * SW-to-HW Mapping\n+---+\n{mapping}+---+\n"
    );
    sandbox.write("syn/report/csynth.rpt", text);
}

/// Drafts `path`, and returns the draft from the head of its first table on.
fn drafted_table(sandbox: &Sandbox, path: &str) -> String {
    sandbox.run(&format!("core init {path} --force")).exits(0);
    let draft = sandbox.read("core.toml");
    draft[draft.find("\n[").unwrap() + 1..].into()
}

#[test]
fn directions_come_from_the_report_and_not_from_names() {
    let reported = [
        ["result", "in", "int*", "m_axi_gmem"],
        ["in", "out", "int*", "m_axi_gmem"],
        ["state", "inout", "int*", "m_axi_gmem"],
        ["table", "inout", "int const *", "m_axi_gmem"],
        ["length", "in", "unsigned long", "s_axi_control"],
    ];
    let expected = r#"[function.mix]
0x20 = { input = "result", bytes = "?" }
0x30 = { output = "in_r", bytes = "?" }
0x40 = { inout = "state", bytes = "?" }
0x50 = { input = "table_r", bytes = "?" }
0x60 = "length"
"#;
    for write_report in [write_xml_report, write_text_report] {
        let sandbox = with_kernel("mix", &["result", "in_r", "state", "table_r", "length"]);
        write_report(&sandbox, "another_kernel", &reported);
        sandbox.run("core init syn").exits(0).says("check the directions of `result`, `in_r`");

        write_report(&sandbox, "mix", &reported);
        assert_eq!(drafted_table(&sandbox, "syn"), expected);
        assert_eq!(drafted_table(&sandbox, "syn/verilog"), expected);
        assert!(!sandbox.run("core init syn").out.contains("directions"));
    }
}

#[test]
fn an_argument_that_only_the_report_has_is_named() {
    let sandbox = with_kernel("mix", &["a"]);
    write_xml_report(
        &sandbox,
        "mix",
        &[["a", "in", "long", "s_axi_control"], ["b", "in", "int*", "m_axi_b"]],
    );
    sandbox.run("core init syn").exits(0).says("no register or port was found: `b`.");
    assert!(sandbox.read("core.toml").contains("was found: `b`."));

    sandbox.write("syn/report/csynth.xml", "<profile>\n<Args></profile>");
    sandbox.run("core init syn").exits(2).says("csynth.xml:2: is no whole XML file");
}

#[test]
fn a_nist_call_is_proposed_for_its_usual_names() {
    for (top, arguments, heading, values) in [
        (
            "mlkem768_top",
            &["ek", "m", "c", "K"][..],
            "ml-kem-768.encaps",
            &["pk", "coins", "ct", "ss"][..],
        ),
        (
            "kyber_1024",
            &["shared_secret", "ct_in", "sk_in"],
            "kyber1024.decaps",
            &["ss", "ct", "sk"],
        ),
        (
            "ML_DSA_65",
            &["seed", "public_key", "secret_key"],
            "ml-dsa-65.keygen",
            &["coins", "pk", "sk"],
        ),
        (
            "dilithium3",
            &["sm", "smlen", "m", "mlen", "sk"],
            "dilithium3.sign",
            &["sm", "smlen", "m", "mlen", "sk"],
        ),
    ] {
        let table = drafted_table(&with_kernel(top, arguments), "syn");
        assert!(table.starts_with(&format!("[scheme.{heading}]\n")), "{table}");
        let named: Vec<_> =
            table.lines().skip(1).map(|line| line.split('"').nth(1).unwrap()).collect();
        assert_eq!(named, values);
    }
}

#[test]
fn a_call_that_fits_only_in_part_leaves_the_rest_to_the_user() {
    let sandbox = with_kernel("mlkem_dec", &["ss", "ct", "sk", "level", "count"]);
    let pointer = |name, direction| [name, direction, "char*", "m_axi_gmem"];
    let mut reported = [
        pointer("ss", "out"),
        pointer("ct", "in"),
        pointer("sk", "in"),
        ["level", "in", "long", "s_axi_control"],
        ["count", "in", "long", "s_axi_control"],
    ];
    write_xml_report(&sandbox, "mlkem_dec", &reported);
    let ran = sandbox.run("core init syn").exits(0);
    ran.says("one of ml-kem-512, ml-kem-768, ml-kem-1024\n")
        .says("decaps does not have: `level`\n");
    sandbox.edit("core.toml", "\"?\".decaps", "ml-kem-512.decaps");
    sandbox.run("kat --core core.toml").exits(2).says("replace the \"?\"");

    // A decapsulation does not read its shared secret.
    reported[0] = pointer("ss", "in");
    write_xml_report(&sandbox, "mlkem_dec", &reported);
    assert!(drafted_table(&sandbox, "syn").starts_with("[function.mlkem_dec]"));
}

#[test]
#[ignore = "needs Verilator"]
fn the_sizes_of_the_ports_choose_the_scheme_and_the_draft_gets_a_verdict() {
    let sandbox = Sandbox::new();
    let record = sandbox.generate("ml-kem-768 --count 1");
    let mut secret =
        hex::decode(record.lines().find_map(|line| line.strip_prefix("ss = ")).unwrap()).unwrap();
    secret.reverse();
    // ML-KEM-768 has a ciphertext of 1,088 bytes, and a decapsulation key of 2,400 (FIPS 203, Table 3).
    let source = format!(
        "module mlkem_core (input clk, input rst_n, input start, output reg done,
           input [8*1088-1:0] c_i, input [8*2400-1:0] dk_i, output [255:0] key_o, output busy);
           assign key_o = 256'h{};
           always @(posedge clk) done <= rst_n && start;
         endmodule",
        hex::encode(secret)
    );
    sandbox.write("rtl/core.v", source);
    sandbox.run("core init rtl").exits(0).says("test `busy`, which none reads");
    assert!(sandbox.read("core.toml").contains("[scheme.ml-kem-768.decaps]"));
    let ran = sandbox.run("kat --core core.toml --vectors-only --limit 2 --json").exits(1);
    assert_eq!(ran.counts(), [1, 1, 0]);
}

#[test]
#[ignore = "needs Verilator"]
fn a_pin_with_the_name_of_an_axi_signal_is_an_argument_too() {
    let sandbox = Sandbox::new();
    let source =
        "module adder (input clk, input rst, input start, output reg done, input [7:0] w_len,
        input [7:0] b_size, output [7:0] r_id);
        assign r_id = w_len + b_size;
        always @(posedge clk) if (!rst) done <= 0; else done <= start;
        reg unused;
        always @(posedge clk) if (!rst) unused <= 0;
      endmodule";
    sandbox.write("rtl/adder.v", source);
    sandbox.run("core init rtl").exits(0).says("no blanks");
    // The call ends only if the draft has also seen that `rst` is active low.
    assert_eq!(
        sandbox.run("core run . adder w_len=3 b_size=4 --json").exits(0).output("r_id"),
        [7]
    );
}

#[test]
fn a_further_port_of_a_pe_is_named_even_if_the_pe_cannot_be_elaborated() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "rtl/pe.v",
        "module pe (input clk, input s_awvalid, input [1:0] level); DSP48E2 d(); endmodule",
    );
    sandbox.run("core init rtl").exits(0).says("unless `ports.tie` sets it: `level`");
}
