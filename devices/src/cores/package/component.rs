//! `component.xml`, in IP-XACT (IEEE 1685-2009) with the extensions that Vivado needs.
//!
//! Every name that gets here is of letters, digits and `._-/$`, so none needs escapes.

use std::path::{Path, PathBuf};

use super::flat::Flat;
use super::top::{CLOCK, INTERRUPT, Interface, RESET, Top};
use crate::cores::wiring::Port;

pub(super) const VENDOR: &str = "pqcha";
pub(super) const LIBRARY: &str = "user";
pub(super) const VERSION: &str = "1.0";

const VIEWS: [(&str, &str); 2] = [
    ("xilinx_anylanguagesynthesis", "synthesis"),
    ("xilinx_anylanguagebehavioralsimulation", "simulation"),
];

const DIALOG_VIEW: &str = "xilinx_xpgui";

/// The script of the IP's dialog in Vivado. All parameters are set, so it asks only for a name.
pub(super) const DIALOG: &str = "proc init_gui { IPINST } {\n  \
                                 ipgui::add_param $IPINST -name \"Component_Name\"\n}\n";

pub(super) fn dialog_path(name: &str) -> PathBuf {
    format!("xgui/{name}_v1_0.tcl").into()
}

/// The view of the dialog, and its set of files.
fn dialog(name: &str) -> (String, String) {
    let set = format!("{DIALOG_VIEW}_view_fileset");
    let view = [
        leaf("name", DIALOG_VIEW),
        leaf("envIdentifier", ":vivado.xilinx.com:xgui.ui"),
        node("fileSetRef", [leaf("localName", &set)]),
    ];
    let script = [
        leaf("name", dialog_path(name).display()),
        leaf("fileType", "tclSource"),
        leaf("userFileType", "XGUI_VERSION_2"),
    ];
    (node("view", view), node("fileSet", [leaf("name", set), node("file", script)]))
}

/// Those of TaPaSCo's platforms.
const FAMILIES: &str = "artix7 kintex7 virtex7 zynq kintexu virtexu kintexuplus virtexuplus virtexuplusHBM \
                        virtexuplus58g zynquplus zynquplusRFSOC versal";

/// An element with its text. `tag` may have attributes.
fn leaf(tag: &str, text: impl std::fmt::Display) -> String {
    let prefix = if tag.starts_with("xilinx:") { "" } else { "spirit:" };
    format!("<{prefix}{tag}>{text}</{prefix}{}>\n", tag.split(' ').next().unwrap_or(tag))
}

fn node(tag: &str, children: impl IntoIterator<Item = String>) -> String {
    let inner: String = children.into_iter().collect();
    leaf(tag, inner.lines().fold("\n".to_owned(), |all, line| all + "  " + line + "\n"))
}

fn long(tag: &str, value: impl std::fmt::Display) -> String {
    leaf(&format!("{tag} spirit:format=\"long\""), value)
}

/// `kind` is a library and a name of Xilinx's, and each of `ports` a logical name with a physical one.
fn interface(
    name: &str,
    (library, kind): (&str, &str),
    role: String,
    ports: impl IntoIterator<Item = (String, String)>,
    parameters: &[(&str, &str)],
) -> String {
    let reference = |tag, kind: &str| {
        format!(
            "<spirit:{tag} spirit:vendor=\"xilinx.com\" spirit:library=\"{library}\" spirit:name=\"{kind}\" spirit:version=\"1.0\"/>\n"
        )
    };
    let map = |(logical, physical)| {
        node(
            "portMap",
            [
                node("logicalPort", [leaf("name", logical)]),
                node("physicalPort", [leaf("name", physical)]),
            ],
        )
    };
    let parameter = |(key, value): &(&str, &str)| {
        let id = format!("value spirit:id=\"BUSIFPARAM_VALUE.{}.{key}\"", name.to_uppercase());
        node("parameter", [leaf("name", key), leaf(&id, value)])
    };
    node(
        "busInterface",
        [
            leaf("name", name),
            reference("busType", kind),
            reference("abstractionType", &format!("{kind}_rtl")),
            role,
            node("portMaps", ports.into_iter().map(map)),
            node("parameters", parameters.iter().map(parameter)),
        ],
    )
}

impl Interface {
    fn bits(&self, signals: [&str; 2]) -> u32 {
        signals.iter().filter_map(|it| self.signals.get(*it)).copied().max().unwrap_or(32)
    }

    /// Vivado gives a master that declares no number of `outstanding` bursts room for two.
    fn describe(&self, outstanding: u32) -> String {
        let (role, reference) =
            if self.is_master { ("master", "addressSpaceRef") } else { ("slave", "memoryMapRef") };
        let role =
            node(role, [format!("<spirit:{reference} spirit:{reference}=\"{}\"/>\n", self.name)]);
        let ports =
            self.signals.keys().map(|it| (it.to_uppercase(), format!("{}_{it}", self.name)));
        let has_bursts = ["arlen", "awlen"].iter().any(|it| self.signals.contains_key(*it));
        let mut parameters = vec![("PROTOCOL", if has_bursts { "AXI4" } else { "AXI4LITE" })];
        let outstanding = outstanding.to_string();
        if self.is_master {
            parameters.push(("NUM_READ_OUTSTANDING", &outstanding));
            parameters.push(("NUM_WRITE_OUTSTANDING", &outstanding));
        }
        interface(&self.name, ("interface", "aximm"), role, ports, &parameters)
    }

    fn memory(&self) -> String {
        let (address, width) =
            (self.bits(["araddr", "awaddr"]), long("width", self.bits(["rdata", "wdata"])));
        let name = leaf("name", &self.name);
        if self.is_master {
            let range = if address >= 40 {
                format!("{}T", 1u64 << (address - 40))
            } else {
                (1u64 << address.max(12)).to_string()
            };
            return node("addressSpace", [name, long("range", range), width]);
        }
        // Vivado's least block is 4 KiB, and no argument of libtapasco's lies beyond 64 KiB.
        let range = long("range", 1 << address.clamp(12, 16));
        let block =
            [leaf("name", "reg0"), long("baseAddress", 0), range, width, leaf("usage", "register")];
        node("memoryMap", [name, node("addressBlock", block)])
    }
}

fn port(Port { name, bits, is_input }: &Port) -> String {
    let vector = (*bits > 1).then(|| node("vector", [long("left", bits - 1), long("right", 0)]));
    let kind =
        [leaf("typeName", "wire")].into_iter().chain(VIEWS.map(|view| leaf("viewNameRef", view.0)));
    let wire = [
        leaf("direction", if *is_input { "in" } else { "out" }),
        vector.unwrap_or_default(),
        node("wireTypeDefs", [node("wireTypeDef", kind)]),
    ];
    node("port", [leaf("name", name), node("wire", wire)])
}

fn file(path: &Path, is_source: bool) -> String {
    let kind = match path.extension().and_then(|it| it.to_str()).unwrap_or_default() {
        "sv" | "svh" => leaf("fileType", "systemVerilogSource"),
        "v" | "vh" | "h" | "inc" => leaf("fileType", "verilogSource"),
        _ if is_source => leaf("fileType", "verilogSource"),
        _ => return node("file", [leaf("name", path.display()), leaf("userFileType", "mem")]),
    };
    let header = (!is_source).then(|| leaf("isIncludeFile", true));
    node("file", [leaf("name", path.display()), kind, header.unwrap_or_default()])
}

pub(super) fn xml(name: &str, top: &Top, flat: &Flat, outstanding: u32) -> String {
    let buses: Vec<_> = top.interfaces.iter().map(|it| it.name.as_str()).collect();
    let signal = |port: &str, kind, role: &str, logical: &str, parameters: &[(&str, &str)]| {
        interface(
            port,
            ("signal", kind),
            format!("<spirit:{role}/>\n"),
            [(logical.into(), port.into())],
            parameters,
        )
    };
    let signals = [
        signal(
            CLOCK,
            "clock",
            "slave",
            "CLK",
            &[("ASSOCIATED_BUSIF", &buses.join(":")), ("ASSOCIATED_RESET", RESET)],
        ),
        signal(RESET, "reset", "slave", "RST", &[("POLARITY", "ACTIVE_LOW")]),
        signal(INTERRUPT, "interrupt", "master", "INTERRUPT", &[("SENSITIVITY", "LEVEL_HIGH")]),
    ];
    let memories = |tag, of_masters| {
        let all: Vec<_> = top
            .interfaces
            .iter()
            .filter(|it| it.is_master == of_masters)
            .map(Interface::memory)
            .collect();
        if all.is_empty() { String::new() } else { node(tag, all) }
    };
    let view = |(view, purpose): (&str, &str)| {
        let files = node("fileSetRef", [leaf("localName", format!("{view}_view_fileset"))]);
        let tool = leaf("envIdentifier", format!(":vivado.xilinx.com:{purpose}"));
        node(
            "view",
            [
                leaf("name", view),
                tool,
                leaf("language", "Verilog"),
                leaf("modelName", &top.module),
                files,
            ],
        )
    };
    let files = |(view, _): (&str, &str)| {
        let others =
            flat.files.keys().filter(|it| !flat.sources.contains(it)).map(|it| file(it, false));
        let all = others.chain(flat.sources.iter().map(|it| file(it, true)));
        node("fileSet", [leaf("name", format!("{view}_view_fileset"))].into_iter().chain(all))
    };
    let families =
        FAMILIES.split(' ').map(|it| leaf("xilinx:family xilinx:lifeCycle=\"Pre-Production\"", it));
    let extensions = [
        node("xilinx:supportedFamilies", families),
        node("xilinx:taxonomies", [leaf("xilinx:taxonomy", "/UserIP")]),
        leaf("xilinx:displayName", name),
        leaf("xilinx:coreRevision", 1),
    ];
    let instance = [
        leaf("name", "Component_Name"),
        leaf(
            "value spirit:resolve=\"user\" spirit:id=\"PARAM_VALUE.Component_Name\" spirit:order=\"1\"",
            format!("{name}_v1_0"),
        ),
    ];
    let root = "component xmlns:xilinx=\"http://www.xilinx.com\" \
                xmlns:spirit=\"http://www.spiritconsortium.org/XMLSchema/SPIRIT/1685-2009\"";
    let (dialog_view, dialog_files) = dialog(name);
    let views = VIEWS.map(view).into_iter().chain([dialog_view]);
    let interfaces = top.interfaces.iter().map(|interface| interface.describe(outstanding));
    let parts = [
        leaf("vendor", VENDOR),
        leaf("library", LIBRARY),
        leaf("name", name),
        leaf("version", VERSION),
        node("busInterfaces", interfaces.chain(signals)),
        memories("addressSpaces", true),
        memories("memoryMaps", false),
        node("model", [node("views", views), node("ports", top.ports.iter().map(port))]),
        node("fileSets", VIEWS.map(files).into_iter().chain([dialog_files])),
        leaf("description", format!("{name}, a TaPaSCo processing element")),
        node("parameters", [node("parameter", instance)]),
        node("vendorExtensions", [node("xilinx:coreExtensions", extensions)]),
    ];
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}", node(root, parts))
}
