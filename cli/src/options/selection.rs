//! The options that choose schemes and operations.

use pqcha_runtime::{Op, Scheme};

use super::heading;

/// The schemes and operations to run. An empty list leaves the choice to the command.
#[derive(clap::Args)]
pub struct Selection {
    /// Run only this scheme, such as kyber768 or ml-dsa-65. May be repeated
    #[arg(long = "scheme", value_name = "S", value_delimiter = ',')]
    #[arg(help_heading = heading::SELECTION)]
    pub schemes: Vec<Scheme>,

    /// Run only this operation: keygen, encaps, decaps, sign or verify. May be repeated
    #[arg(long = "op", value_name = "OP", value_delimiter = ',', help_heading = heading::SELECTION)]
    pub ops: Vec<Op>,
}
