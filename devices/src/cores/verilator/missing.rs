//! Says which module has no source, and whose it is if it is a vendor's primitive.

use std::path::Path;

use pqcha_system::FileError;

use crate::cores::manifest::Design;

/// What Verilator says before the quoted name of a module that it cannot find.
const NOT_FOUND: &str = ": Cannot find file containing module: '";

/// A vendor's library of primitives.
struct Library {
    /// What a sentence calls the library.
    title: &'static str,
    /// The names of its modules. One that ends in `*` stands for all that begin so.
    modules: &'static str,
    /// Where its models for simulation are.
    models: &'static str,
}

const LIBRARIES: [Library; 8] = [
    Library {
        title: "AMD's XPM library",
        modules: "xpm_*",
        models: "Vivado has them in data/ip/xpm/*/hdl",
    },
    Library {
        title: "AMD's UNISIM library",
        modules: "DSP48* DSP58* RAMB* URAM288* FIFO18* FIFO36* RAM32* RAM64* RAM128* RAM256* \
                  RAM512* SRL16* SRLC* LUT1 LUT2 LUT3 LUT4 LUT5 LUT6 LUT6_2 CARRY4 CARRY8 MUXF7 \
                  MUXF8 MUXF9 MUXCY XORCY FDRE FDSE FDCE FDPE LDCE LDPE BUFG* IBUF* OBUF* IOBUF* \
                  MMCME* PLLE* glbl",
        models: "Vivado has them in data/verilog/src/unisims",
    },
    Library {
        title: "AMD's IP catalogue",
        modules: "blk_mem_gen* dist_mem_gen* fifo_generator* mult_gen* clk_wiz* xbip_*",
        models: "Vivado writes one with `write_verilog -mode funcsim`",
    },
    Library {
        title: "Intel's (Altera's) libraries",
        modules: "altsyncram altdpram altera_* altmult_* altshift_taps altpll scfifo dcfifo* lpm_* \
                  cyclone* stratix* arria* twentynm_* fourteennm_* tennm_*",
        models: "Quartus has them in eda/sim_lib",
    },
    Library {
        title: "Lattice's libraries",
        modules: "SB_* DP16K* PDPW16K* PDP16K* DP8KC SP256K MULT18X18D ALU54B EHXPLL* CCU2* \
                  TRELLIS_* pmi_*",
        models: "Diamond and Radiant have them in cae_library/simulation/verilog",
    },
    Library {
        title: "Microchip's libraries",
        modules: "RAM1K18 RAM1K20 MACC MACC_PA* CLKINT",
        models: "Libero has them in Designer/lib/vlog",
    },
    Library {
        title: "Gowin's libraries",
        modules: "SDPB SDPX9B DPX9B rPLL MULTALU* MULTADDALU*",
        models: "Gowin EDA has them in IDE/simlib",
    },
    Library {
        title: "Synopsys's DesignWare",
        modules: "DW_* DW01_* DW02_* DW03_*",
        models: "Design Compiler has them in dw/sim_ver",
    },
];

impl Library {
    fn has(&self, module: &str) -> bool {
        self.modules.split_whitespace().any(|name| match name.strip_suffix('*') {
            Some(prefix) => module.starts_with(prefix),
            None => module == name,
        })
    }
}

/// Makes the error for the first module that Verilator's `failure` says is missing, if there is one.
pub(super) fn explain(design: &Design, failure: &str) -> Option<FileError> {
    // The line is like `%Error-MODMISSING: a.v:11:3: Cannot find file containing module: 'b'`.
    let (head, tail) = failure.lines().find_map(|line| line.split_once(NOT_FOUND))?;
    let (module, _) = tail.split_once('\'')?;
    let (_, place) = head.split_once(": ")?;
    let mut parts = place.rsplitn(3, ':').skip(1);
    let line = parts.next()?.parse().ok()?;
    let file = design.shown(Path::new(parts.next()?));

    let (cause, advice) = match LIBRARIES.iter().find(|library| library.has(module)) {
        Some(Library { title, models, .. }) => (
            format!("`{module}` is a module of {title}, and the sources have no model of it"),
            format!(
                "add a module of that name to `sources`: your own in plain Verilog, or the \
                 vendor's model ({models})"
            ),
        ),
        None => (
            format!("no source defines the module `{module}`"),
            format!("add its file to `sources`, or the folder of {module}.v to `include`"),
        ),
    };
    Some(FileError::new(file, cause).at(line).advise(advice))
}
