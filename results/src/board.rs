//! The one table of FPGA boards, and TaPaSCo's limits on all of them.

use crate::Area;

/// The most PEs that a TaPaSCo design holds.
pub const SLOTS: u32 = 128;

/// The most AXI masters that TaPaSCo connects to device memory, over all PEs of a design.
pub const MOST_MASTERS: u32 = 128;

/// The highest clock, in MHz, that TaPaSCo builds a design for on these boards.
pub const MOST_MHZ: u32 = 450;

/// What pqcha knows about an FPGA board.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Board {
    /// The name on pqcha's command line, and of the board's link.
    pub name: &'static str,
    /// Other names that users may give.
    pub aliases: &'static [&'static str],
    /// TaPaSCo's name for the board's platform.
    pub platform: &'static str,
    /// The board's name in a sentence.
    pub title: &'static str,
    /// The FPGA, as Vivado and Vitis name it.
    pub part: &'static str,
    /// The FPGA, or the nearest one that Bambu knows, as Bambu names it.
    pub bambu_part: &'static str,
    /// All that the FPGA has.
    pub resources: Area,
    /// A clock in MHz for first builds. It is below the lowest that Table 1 of PQC-HA has for the board.
    pub modest_mhz: u32,
    /// The type of the one memory module that TaPaSCo's designs use.
    pub ddr: &'static str,
    /// The peak bandwidth of that module.
    pub ddr_bytes_per_s: f64,
    /// The oldest and the newest Vivado that TaPaSCo's platform takes, if it is stricter than TaPaSCo.
    pub vivado_releases: Option<[&'static str; 2]>,
    /// What TaPaSCo has published about the board's PCIe link, if anything.
    pub link_benchmark: Option<&'static LinkBenchmark>,
}

/// The figures of a platform benchmark that comes with TaPaSCo.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkBenchmark {
    /// Where the figures come from, in words.
    pub reference: &'static str,
    /// MiB/s to the card and from it, for transfers of 1 KiB, 2 KiB, 4 KiB and so on.
    pub bandwidth: &'static [(f64, f64)],
    /// MiB/s in both directions together, at the same sizes, if one thread writes while another reads.
    pub both_ways: &'static [f64],
    /// The microseconds that a job takes beyond the PE's own, for jobs of 1, 2, 4 and so on cycles.
    pub launch_us: &'static [f64],
    /// The jobs that the host starts in a second, with eight threads.
    pub starts_per_s: f64,
}

impl Board {
    /// Xilinx's VC709, with a Virtex-7.
    pub const VC709: Self = Self {
        name: "vc709",
        aliases: &[],
        platform: "vc709",
        title: "VC709",
        part: "xc7vx690tffg1761-2",
        // Bambu knows this FPGA only in another package and speed grade.
        bambu_part: "xc7vx690t-3ffg1930-VVD",
        resources: Area::published([433_200.0, 866_400.0, 1470.0, 3600.0]),
        modest_mhz: 150,
        ddr: "DDR3-1600",
        ddr_bytes_per_s: 12.8e9,
        vivado_releases: None,
        link_benchmark: Some(&LinkBenchmark::VC709),
    };

    /// Xilinx's Alveo U280, with an UltraScale+.
    pub const AU280: Self = Self {
        name: "au280",
        aliases: &["u280"],
        platform: "AU280",
        title: "U280",
        part: "xcu280-fsvh2892-2L-e",
        bambu_part: "xcu280-2Lfsvh2892-VVD",
        resources: Area::published([1_303_680.0, 2_607_360.0, 2016.0, 9024.0]),
        modest_mhz: 250,
        ddr: "DDR4-2400",
        ddr_bytes_per_s: 19.2e9,
        vivado_releases: Some(["2020.1", "2023.2"]),
        link_benchmark: None,
    };

    /// Every board.
    pub const ALL: &'static [Self] = &[Self::VC709, Self::AU280];

    /// The board that commands take when the user names none. Another board's link is assumed to be
    /// like this one's wherever nothing better is known.
    pub const DEFAULT: &'static Self = &Self::VC709;

    /// Finds a board by its name or an alias, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.to_ascii_lowercase();
        Self::ALL.iter().find(|board| board.name == name || board.aliases.contains(&name.as_str()))
    }

    /// Counts the instances of `area` that fit, if `reserve_percent` of every resource is left to
    /// TaPaSCo and to the router.
    pub fn fits(&self, area: &Area, reserve_percent: u32) -> u32 {
        let usable_percent = f64::from(100 - reserve_percent);
        let mut most = f64::from(SLOTS);
        for (used, all) in area.figures().into_iter().zip(self.resources.figures()) {
            most = most.min(all.value * usable_percent / 100.0 / used.value);
        }
        most as u32
    }
}

impl LinkBenchmark {
    /// The file `vc709.benchmark` of TaPaSCo (github.com/esa-tu-darmstadt/tapasco), of May 2020.
    #[rustfmt::skip]
    pub const VC709: Self = Self {
        reference: "TaPaSCo's benchmark of the VC709, 2020",
        bandwidth: &[
            (83.8, 108.0), (211.5, 210.8), (318.4, 401.2), (792.0, 753.4), (1312.8, 1369.7),
            (1968.1, 2020.7), (2594.2, 2573.0), (3086.6, 3361.4), (3524.9, 3723.2), (4161.3, 4560.5),
            (4465.6, 5128.6), (4677.5, 5500.0), (4699.4, 5621.9), (4774.9, 5684.4), (4825.2, 5782.8),
            (4841.2, 5825.7), (4837.9, 5836.3), (4822.2, 5830.2), (4795.2, 5806.7),
        ],
        both_ways: &[
            209.1, 334.9, 760.3, 1466.1, 2328.6, 3499.7, 4637.6, 4949.9, 5361.9, 5927.1,
            6263.9, 6397.0, 6430.2, 6477.6, 6513.5, 6511.2, 6508.4, 6485.3, 6445.7,
        ],
        launch_us: &[
            18.63, 17.57, 15.95, 20.36, 18.41, 19.81, 19.83, 19.72, 20.87, 19.17, 18.77, 19.51,
            20.47, 17.06, 18.08, 50.05, 60.88, 67.27, 70.17, 60.34, 61.66, 70.02, 68.40, 72.05,
            73.42, 81.17, 95.74, 115.30, 98.05,
        ],
        starts_per_s: 309_934.0,
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scarcest_resource_decides() {
        let fits = |board: Board, counts, reserve| board.fits(&Area::published(counts), reserve);
        assert_eq!(fits(Board::VC709, [43_320.0, 1.0, 0.0, 0.0], 0), 10);
        assert_eq!(fits(Board::VC709, [43_320.0, 1.0, 0.0, 0.0], 25), 7);
        assert_eq!(fits(Board::AU280, [43_320.0, 1.0, 500.0, 0.0], 25), 3);
        assert_eq!(fits(Board::AU280, [10.0; 4], 25), SLOTS);
    }

    #[test]
    fn a_board_is_found_by_each_of_its_names() {
        for board in Board::ALL {
            for name in [board.name, board.platform, board.title] {
                assert_eq!(Board::named(name), Some(board));
            }
        }
        assert_eq!(Board::named("zcu102"), None);
    }
}
