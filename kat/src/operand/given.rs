//! The arguments of a call of any function, as a user gives them: `NAME=VALUE`.

use std::path::{Path, PathBuf};

use pqcha_runtime::spec::{Argument, Function, Kind};
use pqcha_runtime::{Bytes, Call, Cancel};
use pqcha_software::Seeded;
use pqcha_system::settings::suggestion;

use super::file::Operand;

/// The value of a number that sets the length of a buffer, if nothing else gives it one.
const USUAL_LENGTH: u64 = 32;

/// No input that is drawn is longer.
const MOST_DRAWN_BYTES: usize = 1 << 24;

/// The values that a user has given for the arguments of one function.
#[derive(Clone, Default)]
pub struct Given {
    inputs: Vec<(String, Bytes)>,
    scalars: Vec<(String, u64)>,
    /// The names of the inputs that the user has left out.
    drawn: Vec<String>,
    /// The files that inputs have come from.
    pub read: Vec<PathBuf>,
    /// The outputs that go to files, by their names.
    pub outputs: Vec<(String, PathBuf)>,
}

impl Given {
    /// Reads `values`, which are pairs of a name and a value. A value is a number, hex, or `@FILE`.
    ///
    /// A number that sets the length of an input may be left out, and then follows from that input.
    pub fn read(
        function: &Function,
        values: &[(String, String)],
        cancel: &Cancel,
    ) -> Result<Self, String> {
        Self::read_some(function, values, cancel)?.if_complete(function)
    }

    /// Reads `values` as [`read`](Self::read) does, and draws each input that is left out from `random`.
    /// A length that is left out becomes [`USUAL_LENGTH`].
    pub(crate) fn read_or_draw(
        function: &Function,
        values: &[(String, String)],
        cancel: &Cancel,
        random: &mut Seeded,
    ) -> Result<Self, String> {
        let mut given = Self::read_some(function, values, cancel)?;
        if let Some((name, _)) = given.outputs.first() {
            return Err(format!("`{name}` is an output, which this command does not write"));
        }
        for argument in user_arguments(function) {
            let Some(buffer) = argument.kind.buffer() else { continue };
            if let (Some((_, length)), _) = buffer.size.terms()
                && !given.has_scalar(length)
            {
                given.scalars.push((length.into(), USUAL_LENGTH));
            }
            let name = &argument.name;
            if given.input(name).is_none() && !matches!(argument.kind, Kind::Output(_)) {
                let bytes = buffer.size.resolve(|length| given.scalar(length));
                let bytes = bytes.filter(|&bytes| bytes <= MOST_DRAWN_BYTES);
                let too_long = || format!("`{name}` would have more than {MOST_DRAWN_BYTES} bytes");
                given.inputs.push((name.clone(), random.bytes(bytes.ok_or_else(too_long)?).into()));
                given.drawn.push(name.clone());
            }
        }
        given.if_complete(function)
    }

    /// Gives the input `name` the bytes that `make` returns for its length.
    pub(crate) fn replace_input(&mut self, name: &str, make: impl FnOnce(usize) -> Vec<u8>) {
        if let Some((_, bytes)) = self.inputs.iter_mut().find(|(given, _)| given == name) {
            *bytes = make(bytes.len()).into();
        }
    }

    fn read_some(
        function: &Function,
        values: &[(String, String)],
        cancel: &Cancel,
    ) -> Result<Self, String> {
        let mut given = Self::default();
        for (index, (name, value)) in values.iter().enumerate() {
            let argument = argument_named(function, name)?;
            if values[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(format!("`{name}` is given twice"));
            }
            given.add(argument, value, cancel)?;
        }
        for argument in user_arguments(function) {
            given.infer_length(function, argument)?;
        }
        Ok(given)
    }

    fn if_complete(self, function: &Function) -> Result<Self, String> {
        for argument in user_arguments(function) {
            self.check_is_given(argument)?;
        }
        Ok(self)
    }

    /// Makes the call with these values.
    pub fn call(&self) -> Call<'_> {
        let mut call = Call::new();
        for (name, bytes) in &self.inputs {
            call = call.input(name, bytes);
        }
        for (name, value) in &self.scalars {
            call = call.scalar(name, *value);
        }
        call
    }

    fn add(&mut self, argument: &Argument, value: &str, cancel: &Cancel) -> Result<(), String> {
        let name = argument.name.clone();
        let file = value.strip_prefix('@').map(Path::new);
        match (&argument.kind, file) {
            (Kind::Scalar, _) => {
                let not_a_number = || format!("`{name}` is a number of at most 64 bits");
                let number = parse_number(value).ok_or_else(not_a_number)?;
                self.scalars.push((name, number));
            }
            (Kind::Output(_), Some(path)) => self.outputs.push((name, path.into())),
            (Kind::Output(_), None) => {
                return Err(format!("`{name}` is an output: {name}=@FILE writes it to a file"));
            }
            (_, Some(path)) => {
                let is_hex = false;
                let bytes = Operand::new(path, cancel).message(is_hex);
                self.inputs.push((name, bytes.map_err(|error| error.to_string())?));
                self.read.push(path.into());
            }
            (_, None) => {
                let bytes = Operand::from_hex_argument(value).map_err(|cause| {
                    format!("`{name}` is no hex: {cause}\n  for a file, give {name}=@FILE")
                })?;
                self.inputs.push((name, bytes));
            }
        }
        Ok(())
    }

    /// If `argument` is an input whose length a scalar sets, and the user has left that scalar out,
    /// this gives it the value that fits the input.
    fn infer_length(&mut self, function: &Function, argument: &Argument) -> Result<(), String> {
        let Some(buffer) = argument.kind.buffer() else { return Ok(()) };
        let Some(bytes) = self.input(&argument.name).map(|input| input.len()) else {
            return Ok(());
        };
        let Some((scalar, value)) = buffer.size.solve(bytes) else { return Ok(()) };
        let is_users = function.argument(scalar).is_some_and(|length| length.kind == Kind::Scalar);
        if self.has_scalar(scalar) || !is_users {
            return Ok(());
        }
        let Some(value) = value else {
            let name = &argument.name;
            return Err(format!("`{name}` has {bytes} bytes, which no value of `{scalar}` gives"));
        };
        self.scalars.push((scalar.into(), value));
        Ok(())
    }

    fn check_is_given(&self, argument: &Argument) -> Result<(), String> {
        let name = &argument.name;
        match argument.kind {
            Kind::Scalar if !self.has_scalar(name) => {
                Err(format!("`{name}` is missing: give {name}=NUMBER"))
            }
            Kind::Input(_) | Kind::InOut(_) if self.input(name).is_none() => {
                Err(format!("`{name}` is missing: give {name}=HEX or {name}=@FILE"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn is_drawn(&self, name: &str) -> bool {
        self.drawn.iter().any(|drawn| drawn == name)
    }

    pub(crate) fn input(&self, name: &str) -> Option<&Bytes> {
        self.inputs.iter().find(|(given, _)| given == name).map(|(_, bytes)| bytes)
    }

    fn has_scalar(&self, name: &str) -> bool {
        self.scalar(name).is_some()
    }

    fn scalar(&self, name: &str) -> Option<u64> {
        self.scalars.iter().find(|(given, _)| given == name).map(|&(_, value)| value)
    }
}

/// Lists the arguments that a user can give. The runtime fills in the others.
fn user_arguments(function: &Function) -> impl Iterator<Item = &Argument> {
    function.arguments.iter().filter(|argument| {
        matches!(argument.kind, Kind::Input(_) | Kind::Output(_) | Kind::InOut(_) | Kind::Scalar)
    })
}

fn argument_named<'a>(function: &'a Function, name: &str) -> Result<&'a Argument, String> {
    // The PEs call an encapsulation's randomness `buf`, as the paper's do. It may be given as `coins`.
    if name == "coins"
        && function.scheme.is_some()
        && let Some(randomness) = function.argument("buf")
    {
        return Ok(randomness);
    }
    user_arguments(function).find(|argument| argument.name == name).ok_or_else(|| {
        let names: Vec<_> = user_arguments(function).map(|argument| &*argument.name).collect();
        let hint = suggestion(name, names.iter().copied());
        let hint = hint.unwrap_or_else(|| format!("it takes: {}", names.join(", ")));
        format!("{} has no argument `{name}` to give\n  {hint}", function.name)
    })
}

/// Reads a decimal number, or hex with `0x`. A negative number gives its two's complement.
fn parse_number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None if text.starts_with('-') => text.parse().ok().map(i64::cast_unsigned),
        None => text.parse().ok(),
    }
}
