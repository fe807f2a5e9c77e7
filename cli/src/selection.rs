//! The options that choose schemes and operations.

use pqcha_runtime::{Op, Scheme};

#[derive(clap::Args)]
pub struct Selection {
    /// Only this scheme, such as kyber768 or ml-dsa-65; may be repeated
    #[arg(long = "scheme", value_name = "S", value_delimiter = ',')]
    pub schemes: Vec<Scheme>,

    /// Only this operation: keygen, encaps, decaps, sign or verify; may be repeated
    #[arg(long = "op", value_name = "OP", value_delimiter = ',')]
    pub ops: Vec<Op>,
}
