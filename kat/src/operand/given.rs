//! The arguments of a call of any function, as a user gives them: `NAME=VALUE`.

use std::path::{Path, PathBuf};

use pqcha_runtime::spec::{Function, Kind};
use pqcha_runtime::{Bytes, Call, Cancel};
use pqcha_system::settings::suggestion;

use crate::operand::Operand;

/// The values that a user has given for the arguments of one function.
#[derive(Default)]
pub struct Given {
    inputs: Vec<(String, Bytes)>,
    scalars: Vec<(String, u64)>,
    /// The files that inputs have come from.
    pub read: Vec<PathBuf>,
    /// The outputs that go to files.
    pub outputs: Vec<(String, PathBuf)>,
}

impl Given {
    /// A number that is left out follows from the length of an input, if it decides that length.
    pub fn read(
        function: &Function,
        values: &[(String, String)],
        cancel: &Cancel,
    ) -> Result<Self, String> {
        let mut given = Self::default();
        let is_open = |kind: &Kind| {
            matches!(kind, Kind::Input(_) | Kind::Output(_) | Kind::InOut(_) | Kind::Scalar)
        };
        let open = || function.arguments.iter().filter(|it| is_open(&it.kind));
        for (at, (name, value)) in values.iter().enumerate() {
            let alias =
                function.argument("buf").filter(|_| name == "coins" && function.scheme.is_some());
            let Some(argument) = alias.or(open().find(|it| it.name == *name)) else {
                let names: Vec<_> = open().map(|it| &*it.name).collect();
                let hint = suggestion(name, names.iter().copied())
                    .unwrap_or(format!("it takes: {}", names.join(", ")));
                return Err(format!(
                    "{} has no argument `{name}` to give\n  {hint}",
                    function.name
                ));
            };
            if values[..at].iter().any(|(other, _)| other == name) {
                return Err(format!("`{name}` is given twice"));
            }
            given.add(&argument.name, &argument.kind, value, cancel)?;
        }
        for argument in open() {
            let bytes = given.inputs.iter().find(|it| it.0 == argument.name).map(|it| it.1.len());
            if let Some((buffer, bytes)) = argument.kind.buffer().zip(bytes)
                && let Some((scalar, value)) = buffer.size.solve(bytes)
                && given.scalars.iter().all(|it| it.0 != scalar)
                && function.argument(scalar).is_some_and(|it| it.kind == Kind::Scalar)
            {
                let misfit = || {
                    format!(
                        "`{}` has {bytes} bytes, which no value of `{scalar}` gives",
                        argument.name
                    )
                };
                given.scalars.push((scalar.into(), value.ok_or_else(misfit)?));
            }
        }
        let is_given = |name: &str| {
            given
                .inputs
                .iter()
                .map(|it| &it.0)
                .chain(given.scalars.iter().map(|it| &it.0))
                .any(|it| it == name)
        };
        match open().find(|it| !matches!(it.kind, Kind::Output(_)) && !is_given(&it.name)) {
            Some(it) if it.kind == Kind::Scalar => {
                Err(format!("`{0}` is missing: give {0}=NUMBER", it.name))
            }
            Some(it) => Err(format!("`{0}` is missing: give {0}=HEX or {0}=@FILE", it.name)),
            None => Ok(given),
        }
    }

    fn add(&mut self, name: &str, kind: &Kind, value: &str, cancel: &Cancel) -> Result<(), String> {
        match (kind, value.strip_prefix('@').map(Path::new)) {
            (Kind::Scalar, _) => {
                let hex = value
                    .strip_prefix("0x")
                    .and_then(|digits| u64::from_str_radix(digits, 16).ok());
                let number =
                    hex.or(value.parse().ok()).or(value.parse::<i64>().ok().map(|it| it as u64));
                self.scalars.push((
                    name.into(),
                    number.ok_or(format!("`{name}` is a number of at most 64 bits"))?,
                ));
            }
            (Kind::Output(_), Some(path)) => self.outputs.push((name.into(), path.into())),
            (Kind::Output(_), None) => {
                return Err(format!("`{name}` is an output: {name}=@FILE writes it to a file"));
            }
            (_, Some(path)) => {
                let bytes =
                    Operand::new(path, cancel).message(false).map_err(|error| error.to_string())?;
                self.read.push(path.into());
                self.inputs.push((name.into(), bytes));
            }
            (_, None) => {
                let bytes = Operand::from_hex_argument(value).map_err(|cause| {
                    format!("`{name}` is no hex: {cause}\n  for a file, give {name}=@FILE")
                })?;
                self.inputs.push((name.into(), bytes));
            }
        }
        Ok(())
    }

    /// Makes the call with these values.
    pub fn call(&self) -> Call<'_> {
        let call =
            self.inputs.iter().fold(Call::new(), |call, (name, bytes)| call.input(name, bytes));
        self.scalars.iter().fold(call, |call, (name, value)| call.scalar(name, *value))
    }
}
