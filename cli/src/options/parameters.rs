//! `--preset` and `--parameter`, which set the parameters of a Verilog core.

use std::path::PathBuf;

use pqcha_devices::Setup;
use pqcha_devices::cores::manifest::{Override, ParameterValue};

use super::heading;
use super::values::parse_assignment;

#[derive(clap::Args, Default, PartialEq)]
pub struct ParameterArgs {
    /// Use one of the manifest's sets of parameters. The built-in cores mlkem and mldsa have small and fast, and mlkem also max
    #[arg(long, value_name = "NAME", help_heading = heading::DEVICE)]
    preset: Option<String>,

    /// Set a parameter of the top module. Write the value as in a manifest. May be repeated
    #[arg(long = "parameter", value_name = "NAME=VALUE", value_parser = parse_parameter)]
    #[arg(help_heading = heading::DEVICE)]
    parameters: Vec<Override>,
}

impl ParameterArgs {
    /// Returns a setup of `cores` with the preset and the parameters that the options give.
    pub fn setup(&self, cores: &[PathBuf]) -> Setup {
        Setup {
            cores: cores.into(),
            parameters: self.parameters.clone(),
            preset: self.preset.clone(),
            ..Setup::default()
        }
    }
}

fn parse_parameter(text: &str) -> Result<Override, String> {
    let (name, value) = parse_assignment(text)?;
    let value = ParameterValue::parse(&value).map_err(|cause| format!("the value {cause}"))?;
    Ok(Override { name: name.trim().into(), value, origin: ("--parameter".into(), None) })
}
