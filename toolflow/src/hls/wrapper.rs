//! Makes a TaPaSCo PE of a module from Bambu, which has a start pin and an input for each argument.
//!
//! The wrapper adds our control registers, and a `pqcha_port_buffer` in front of each of Bambu's
//! masters. After each call it resets the module and wipes those buffers. This file decides what each
//! port of the module is connected to, and `wrapper.sv.j2` has the text.

use std::collections::BTreeMap;

use pqcha_devices::kernel::Description;
use serde::Serialize;

/// The files of `kernels/` that a wrapper needs.
pub(super) const BLOCKS: [&str; 5] = [
    "rtl/lib/include/pqcha_assert.svh",
    "rtl/lib/include/pqcha_axi.svh",
    "rtl/lib/axi/pqcha_axi_pkg.sv",
    "rtl/lib/axi/pqcha_control_registers.sv",
    "rtl/lib/axi/pqcha_port_buffer.sv",
];

/// The bytes of a line that `pqcha_port_buffer` may read beyond the word that was asked for.
pub(super) const OVERREAD: u32 = 56;

/// The bits of a register, for an argument or for the return value.
const REGISTER_BITS: u32 = 64;

/// The widths of the elements that `pqcha_port_buffer` can serve.
const ELEMENT_BITS: [u32; 4] = [8, 16, 32, 64];

/// The ports that every module from Bambu has, each with the template's wire for it.
const FIXED_PORTS: [(&str, &str); 4] = [
    ("clock", "clk"),
    ("reset", "kernel_rst_n"),
    ("start_port", "start_q"),
    ("done_port", "returns"),
];

/// The signals of Bambu's masters that the template connects to a `pqcha_port_buffer`.
const MASTER_SIGNALS: [&str; 15] = [
    "arvalid", "arready", "araddr", "rvalid", "rready", "rdata", "awaddr", "wdata", "wstrb",
    "bvalid", "bready", "awvalid", "wvalid", "awready", "wready",
];

/// A port of Bambu's module.
#[derive(Clone, Copy)]
struct Port {
    is_input: bool,
    bits: u32,
}

/// The ports of Bambu's module, by their names.
type Ports = BTreeMap<String, Port>;

/// All that the template needs.
#[derive(Serialize)]
struct Wrapper<'a> {
    module: String,
    /// The C function, whose name Bambu's module has too.
    function: &'a str,
    /// The number of argument registers. There is one even if the function has no argument.
    registers: usize,
    /// The bits of the return value, if the function has one.
    result_bits: Option<u32>,
    masters: Vec<Master<'a>>,
    /// One for each port of Bambu's module.
    connections: Vec<Connection<'a>>,
}

/// The master that Bambu has made for one pointer.
#[derive(Serialize)]
struct Master<'a> {
    argument: &'a str,
    /// The bits of an element that the pointer points to.
    width: u32,
    wires: Vec<Wire>,
}

/// One signal between a master and its buffer.
#[derive(Serialize)]
struct Wire {
    signal: &'static str,
    bits: u32,
}

/// A port of Bambu's module, and what it is connected to.
#[derive(Serialize)]
struct Connection<'a> {
    port: &'a str,
    bits: u32,
    net: Net<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Net<'a> {
    Wire { name: &'static str },
    Argument { index: usize },
    Master { argument: &'a str, signal: &'static str },
    Zeros,
    Ones,
    Unused,
}

/// Returns the name of the wrapper's module.
pub(super) fn module_name(kernel: &Description) -> String {
    format!("{}_pe", kernel.name)
}

/// Returns the source of the wrapper around the module in `verilog`. The error says what cannot be
/// connected.
pub(super) fn wrap(kernel: &Description, verilog: &str) -> Result<String, String> {
    let function = kernel.top_function.as_str();
    let ports = read_ports(verilog, function);
    if ports.is_empty() {
        return Err(format!("there is no module `{function}`"));
    }

    let mut nets = BTreeMap::new();
    for (port, name) in FIXED_PORTS {
        if !ports.contains_key(port) {
            return Err(format!("`{function}` has no port `{port}`"));
        }
        nets.insert(port.to_owned(), Net::Wire { name });
    }

    let mut masters = Vec::new();
    for (index, (argument, is_pointer)) in kernel.arguments().enumerate() {
        if !ports.get(argument).is_some_and(|port| port.is_input && port.bits <= REGISTER_BITS) {
            return Err(format!(
                "`{function}` has no input `{argument}` of at most 64 bits: is it an argument of the function?"
            ));
        }
        nets.insert(argument.to_owned(), Net::Argument { index });
        if is_pointer && let Some(master) = find_master(argument, &ports)? {
            for signal in MASTER_SIGNALS {
                nets.insert(master_port(argument, signal), Net::Master { argument, signal });
            }
            masters.push(master);
        }
    }
    nets.insert("return_port".to_owned(), Net::Wire { name: "result" });

    let mut connections = Vec::new();
    for (name, &port) in &ports {
        let net = match nets.remove(name) {
            Some(net) => net,
            None => spare_net(function, name, port)?,
        };
        connections.push(Connection { port: name, bits: port.bits, net });
    }

    let wrapper = Wrapper {
        module: module_name(kernel),
        function,
        registers: kernel.arguments().count().max(1),
        result_bits: ports.get("return_port").map(|port| port.bits.min(REGISTER_BITS)),
        masters,
        connections,
    };
    Ok(minijinja::render!(include_str!("wrapper.sv.j2"), pe => wrapper))
}

/// Returns Bambu's name for one signal of the master of `argument`.
fn master_port(argument: &str, signal: &str) -> String {
    format!("m_axi_{argument}_{signal}")
}

/// Finds the master of the pointer `argument`. Bambu makes none for a pointer that is never used.
fn find_master<'a>(argument: &'a str, ports: &Ports) -> Result<Option<Master<'a>>, String> {
    let Some(&Port { bits: width, .. }) = ports.get(&master_port(argument, "rdata")) else {
        return Ok(None);
    };
    if !ELEMENT_BITS.contains(&width) {
        return Err(format!(
            "`{argument}` points to elements of {width} bits, and the wrapper takes 8, 16, 32 or 64"
        ));
    }

    let mut wires = Vec::new();
    for signal in MASTER_SIGNALS {
        let Some(port) = ports.get(&master_port(argument, signal)) else {
            return Err(format!("the master of `{argument}` has no {signal}"));
        };
        wires.push(Wire { signal, bits: port.bits });
    }
    Ok(Some(Master { argument, width, wires }))
}

/// Chooses the net for a port that the wrapper has no use for. It fails for an input that must be an
/// argument of the function.
fn spare_net(function: &str, name: &str, port: Port) -> Result<Net<'static>, String> {
    if !port.is_input {
        return Ok(Net::Unused);
    }
    if !name.starts_with("m_axi_") && name != "cache_reset" {
        return Err(format!(
            "`{function}` has the input `{name}`, which is not among the kernel's `Arguments`"
        ));
    }
    // The buffer answers each read with one beat, which is therefore the last.
    Ok(if name.ends_with("_rlast") { Net::Ones } else { Net::Zeros })
}

/// Reads the ports of `module`. There are none if `verilog` has no such module.
fn read_ports(verilog: &str, module: &str) -> Ports {
    verilog
        .lines()
        .skip_while(|line| declared_module(line) != Some(module))
        .take_while(|line| !line.starts_with("endmodule"))
        .filter_map(declared_port)
        .collect()
}

/// Returns the name in a line such as `module tally(clock, reset,`.
fn declared_module(line: &str) -> Option<&str> {
    let name = line.strip_prefix("module ")?.split('(').next()?;
    Some(name.trim())
}

/// Reads a line such as `input [63:0] a;`. Bambu declares one port a line.
fn declared_port(line: &str) -> Option<(String, Port)> {
    let (direction, declaration) = line.trim().strip_suffix(';')?.split_once(' ')?;
    let is_input = match direction {
        "input" => true,
        "output" => false,
        _ => return None,
    };
    let highest_bit: u32 = match declaration.split_once('[') {
        Some((_, range)) => range.split(':').next()?.trim().parse().ok()?,
        None => 0,
    };
    // A name that is a keyword of Verilog is escaped, as in `\buf `.
    let name = declaration.trim_end().rsplit([' ', ']', '\\']).next()?;
    Some((name.to_owned(), Port { is_input, bits: highest_bit + 1 }))
}
