//! Makes a TaPaSCo PE of a module from Bambu, which has a start pin and an input for each argument.
//!
//! The wrapper adds our register block, and a `port_buffer` before each of Bambu's masters. Its interrupt
//! waits until the memory has answered the last write.

use std::collections::BTreeMap;

use pqcha_devices::kernel::Description;

/// The files of `kernels/` that it needs.
pub(super) const BLOCKS: [&str; 2] = ["rtl/axi/control_registers.sv", "rtl/axi/port_buffer.sv"];

/// Bytes of a line that `port_buffer` may read beyond the word that was asked for.
pub(super) const OVERREAD: u32 = 56;

/// The control port: whether each signal is an input, its bits, and its name.
const CONTROL: [(bool, u32, &str); 17] = [
    (true, 1, "awvalid"),
    (false, 1, "awready"),
    (true, 12, "awaddr"),
    (true, 1, "wvalid"),
    (false, 1, "wready"),
    (true, 32, "wdata"),
    (true, 4, "wstrb"),
    (false, 1, "bvalid"),
    (true, 1, "bready"),
    (false, 2, "bresp"),
    (true, 1, "arvalid"),
    (false, 1, "arready"),
    (true, 12, "araddr"),
    (false, 1, "rvalid"),
    (true, 1, "rready"),
    (false, 32, "rdata"),
    (false, 2, "rresp"),
];

/// The signals of a master that `port_buffer` has.
const MASTER: [(bool, u32, &str); 15] = [
    (false, 1, "arvalid"),
    (true, 1, "arready"),
    (false, 64, "araddr"),
    (true, 1, "rvalid"),
    (true, 64, "rdata"),
    (true, 2, "rresp"),
    (false, 1, "awvalid"),
    (true, 1, "awready"),
    (false, 64, "awaddr"),
    (false, 1, "wvalid"),
    (true, 1, "wready"),
    (false, 64, "wdata"),
    (false, 8, "wstrb"),
    (true, 1, "bvalid"),
    (true, 2, "bresp"),
];

/// Those that never change: the bits, the name and the value.
const FIXED: [(u32, &str, u32); 9] = [
    (8, "arlen", 7),
    (3, "arsize", 3),
    (2, "arburst", 1),
    (1, "rready", 1),
    (8, "awlen", 0),
    (3, "awsize", 3),
    (2, "awburst", 1),
    (1, "wlast", 1),
    (1, "bready", 1),
];

/// Each signal of Bambu's masters that `port_buffer` takes or gives, and its name there.
const INNER: [(&str, &str); 11] = [
    ("arvalid", "read_valid_i"),
    ("arready", "read_ready_o"),
    ("araddr", "read_address_i"),
    ("rvalid", "data_valid_o"),
    ("rready", "data_ready_i"),
    ("rdata", "data_o"),
    ("awaddr", "write_address_i"),
    ("wdata", "write_data_i"),
    ("wstrb", "write_strobes_i"),
    ("bvalid", "written_valid_o"),
    ("bready", "written_ready_i"),
];

/// Whether each port is an input, and its bits.
type Ports = BTreeMap<String, (bool, u32)>;

/// The ports of `top`, which Bambu declares one a line, as in `input [63:0] a;`.
fn ports(verilog: &str, top: &str) -> Option<Ports> {
    let is_head = |line: &&str| {
        line.strip_prefix("module ")
            .and_then(|it| it.split('(').next())
            .is_some_and(|it| it.trim() == top)
    };
    let body = verilog
        .lines()
        .skip_while(|line| !is_head(line))
        .take_while(|line| !line.starts_with("endmodule"));
    let port = |line: &str| {
        let (direction, rest) = line
            .trim()
            .strip_suffix(';')?
            .split_once(' ')
            .filter(|it| ["input", "output"].contains(&it.0))?;
        let high = rest
            .split_once('[')
            .map_or(Some(0), |it| it.1.split(':').next()?.trim().parse().ok())?;
        // A name that is a word of Verilog is escaped, as in `\buf `.
        Some((
            rest.trim_end().rsplit([' ', ']', '\\']).next()?.to_owned(),
            (direction == "input", high + 1),
        ))
    };
    Some(body.filter_map(port).collect::<Ports>()).filter(|ports| !ports.is_empty())
}

fn range(bits: u32) -> String {
    if bits == 1 { String::new() } else { format!("[{}:0] ", bits - 1) }
}

fn declaration(is_input: bool, bits: u32, name: &str) -> String {
    format!("{} logic {}{name}", if is_input { "input " } else { "output" }, range(bits))
}

fn direction(is_input: bool) -> char {
    if is_input { 'i' } else { 'o' }
}

/// The wrapper as it grows.
#[derive(Default)]
struct Wrapper {
    ports: Vec<String>,
    body: Vec<String>,
    /// What each port of Bambu's module is connected to.
    pins: BTreeMap<String, String>,
    buffers: Vec<String>,
}

pub(super) fn module_name(kernel: &Description) -> String {
    format!("{}_pe", kernel.name)
}

/// The wrapper's source. The error says what it cannot connect.
pub(super) fn wrap(kernel: &Description, verilog: &str) -> Result<String, String> {
    let top = &kernel.top_function;
    let inner = ports(verilog, top).ok_or(format!("there is no module `{top}`"))?;
    let mut it = Wrapper::default();
    it.ports.extend(
        [(true, "clk"), (true, "rst_n"), (false, "irq")]
            .map(|(is_input, name)| declaration(is_input, 1, name)),
    );
    it.ports.extend(
        CONTROL.map(|(is_input, bits, name)| declaration(is_input, bits, &format!("s_axi_{name}"))),
    );
    for (pin, wire) in
        [("clock", "clk"), ("reset", "rst_nq"), ("start_port", "start"), ("done_port", "returning")]
    {
        inner.get(pin).ok_or(format!("`{top}` has no port `{pin}`"))?;
        it.pins.insert(pin.into(), wire.into());
    }
    for (index, (name, is_pointer)) in kernel.arguments().enumerate() {
        match inner.get(name) {
            Some(&(true, bits @ ..=64)) => {
                drop(it.pins.insert(name.into(), format!("arguments[{index}][{}:0]", bits - 1)))
            }
            _ => {
                return Err(format!(
                    "`{top}` has no input `{name}` of at most 64 bits: is it an argument of the function?"
                ));
            }
        }
        if is_pointer {
            it.add_buffer(name, &inner)?;
        }
    }
    let bits = inner.get("return_port").map(|port| port.1.min(64));
    it.pins.extend(bits.map(|_| ("return_port".into(), "result".into())));
    let result = bits.map_or("assign result = '0;".into(), |_| String::new());
    for (name, &(is_input, bits)) in &inner {
        if it.pins.contains_key(name) {
            continue;
        } else if is_input && !name.starts_with("m_axi_") && name != "cache_reset" {
            return Err(format!(
                "`{top}` has the input `{name}`, which is not among the kernel's `Arguments`"
            ));
        } else if !is_input {
            it.body.push(format!("  logic {}unused_{name};", range(bits)));
        }
        let level = if name.ends_with("_rlast") { "'1" } else { "'0" };
        it.pins
            .insert(name.clone(), if is_input { level.into() } else { format!("unused_{name}") });
    }

    let control = CONTROL.iter().filter(|it| !it.2.ends_with("resp"));
    let control: Vec<_> = control
        .map(|&(is_input, _, name)| format!("      .{name}_{}(s_axi_{name}),", direction(is_input)))
        .collect();
    let pins: Vec<_> =
        it.pins.iter().map(|(pin, wire)| format!("      .\\{pin} ({wire})")).collect();
    let all = |signal: &str, join: &str| {
        it.buffers.iter().map(|name| format!(" {join} {name}_{signal}")).collect::<String>()
    };
    Ok(format!(
        "/// {top} as a TaPaSCo PE. It returns what the function does, or -5 if the memory refused an access.
/// `pqcha hls` wrote this file.
module {module} (
    {ports}
);
  logic [{last}:0][63:0] arguments;
  logic {result_range}result, result_q;
  logic start, returning, flushing_q, failed_q, done;

  // One reset net feeds all PEs of a design, so it reaches nothing here but this register.
  logic rst_nq;
  always_ff @(posedge clk) rst_nq <= rst_n;

  control_registers #(.Arguments({count})) control (
      .clk_i(clk), .rst_ni(rst_nq),
{control}
      .interrupt_o(irq), .start_o(start), .arguments_o(arguments),
      .done_i(done), .result_i(failed_q ? -64'd5 : 64'(result_q))
  );
  assign {{s_axi_bresp, s_axi_rresp}} = '0;

{body}
  {result}
  {top} kernel (
{pins}
  );

  assign done = flushing_q{idle};
  always_ff @(posedge clk) begin
    if (returning) {{flushing_q, result_q}} <= {{1'b1, result}};
    if (1'b0{error}) failed_q <= 1'b1;
    if (!rst_nq || done) {{flushing_q, failed_q}} <= '0;
  end

  logic unused;
  assign unused = ^arguments;
endmodule
",
        module = module_name(kernel),
        ports = it.ports.join(",\n    "),
        count = kernel.arguments().count().max(1),
        last = kernel.arguments().count().max(1) - 1,
        result_range = range(bits.unwrap_or(1)),
        control = control.join("\n"),
        body = it.body.join("\n"),
        pins = pins.join(",\n"),
        idle = all("idle", "&&"),
        error = all("error", "||"),
    ))
}

impl Wrapper {
    /// A master for the pointer `name`. Bambu makes none for one that is never used.
    fn add_buffer(&mut self, name: &str, inner: &Ports) -> Result<(), String> {
        let bits = |signal: &str| inner.get(&format!("m_axi_{name}_{signal}")).map(|port| port.1);
        let Some(width) = bits("rdata") else { return Ok(()) };
        if ![8, 16, 32, 64].contains(&width) {
            return Err(format!(
                "`{name}` points to elements of {width} bits, and the wrapper takes 8, 16, 32 or 64"
            ));
        }
        let (outer, wire) =
            (format!("m_axi_maxi_{name}"), |signal: &str| format!("{name}_port_{signal}"));
        self.ports.extend(MASTER.map(|(is_input, bits, signal)| {
            declaration(is_input, bits, &format!("{outer}_{signal}"))
        }));
        self.ports.extend(
            FIXED.map(|(bits, signal, _)| declaration(false, bits, &format!("{outer}_{signal}"))),
        );
        self.ports.push(declaration(true, 1, &format!("{outer}_rlast")));

        for signal in INNER.iter().map(|it| it.0).chain(["awvalid", "wvalid"]) {
            let bits = bits(signal).ok_or(format!("the master of `{name}` has no {signal}"))?;
            self.body.push(format!("  logic {}{};", range(bits), wire(signal)));
            self.pins.insert(format!("m_axi_{name}_{signal}"), wire(signal));
        }
        let (valid, ready) = (format!("{} && {}", wire("awvalid"), wire("wvalid")), wire("ready"));
        self.pins.extend(
            ["awready", "wready"]
                .map(|signal| (format!("m_axi_{name}_{signal}"), format!("{ready} && {valid}"))),
        );
        let (idle, error) = (wire("idle"), wire("error"));
        self.body.push(format!("  logic {ready}, {idle}, {error}, unused_{outer}_rlast;"));
        self.body.push(format!("  assign unused_{outer}_rlast = {outer}_rlast;"));
        self.body.extend(
            FIXED.map(|(bits, signal, value)| {
                format!("  assign {outer}_{signal} = {bits}'d{value};")
            }),
        );
        self.body.push(format!("  port_buffer #(.Width({width})) {name}_buffer ("));
        self.body.push(format!("      .clk_i(clk), .rst_ni(rst_nq), .flush_i(flushing_q), .idle_o({idle}), .error_o({error}),"));
        self.body.extend(INNER.map(|(signal, pin)| format!("      .{pin}({}),", wire(signal))));
        self.body.extend(MASTER.map(|(is_input, _, signal)| {
            format!("      .{signal}_{}({outer}_{signal}),", direction(is_input))
        }));
        self.body.push(format!("      .write_valid_i({valid}), .write_ready_o({ready})\n  );\n"));
        self.buffers.push(format!("{name}_port"));
        Ok(())
    }
}
