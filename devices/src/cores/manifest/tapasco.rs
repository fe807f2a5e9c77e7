//! Whether libtapasco can drive a core. It writes only whole arguments, in order, at fixed offsets.

use pqcha_runtime::spec::{Function, Kind, PeSpec, register};
use pqcha_system::settings::Spanned;
use pqcha_system::{FileError, Hint};

use super::control::TAPASCO_RETURN_REGISTER;
use super::{Manifest, title};

/// How many of TaPaSCo's argument registers are looked at. No core has nearly as many.
const MOST_ARGUMENTS: usize = 256;

const USE_RTL: &str = "the `tapasco` device cannot drive this core; `--device rtl` can";

impl Manifest {
    /// Returns the PE as the `tapasco` device calls it, or the reason why that device cannot.
    ///
    /// The PE lacks the functions that have word ports. In the others, a constant 0 fills each
    /// argument register that the manifest skips. A core with steps can be on a card only behind its
    /// adapter, so that is the PE.
    pub fn for_tapasco(&self) -> Result<PeSpec, FileError> {
        self.check_suits_a_card()?;
        if self.script.is_some() {
            return self.adapted_interface()?.for_tapasco();
        }
        self.check_control_port().map_err(|error| error.advise(self.advice_on_adapter()))?;

        let mut pe = self.pe.clone();
        pe.functions.retain(|function| !self.has_word_port(function));
        pe.functions = pe.functions.into_iter().map(with_gaps_filled).collect();
        Ok(pe)
    }

    fn advice_on_adapter(&self) -> String {
        let export =
            Hint::new("export").operand("workspace").option("--core", self.path().display());
        format!(
            "{} puts an adapter around the core, and says how to get the manifest for a card",
            export.repeating(&["--preset", "--parameter"])
        )
    }

    /// Tells whether libtapasco can drive the core only through an adapter.
    pub fn needs_adapter(&self) -> bool {
        self.script.is_some() || self.check_control_port().is_err()
    }

    /// Fails for a core that no adapter could put on a card.
    pub(crate) fn check_suits_a_card(&self) -> Result<(), FileError> {
        self.check_functions().map_err(|error| error.advise(USE_RTL))?;
        if self.pe.id == 0 {
            let cause = "the `tapasco` device finds a PE by its id, and there is none";
            let advice = "add `id = N`, as given to `tapasco import`";
            return Err(self.error(None, cause).advise(advice));
        }
        Ok(())
    }

    /// Fails if a job gets its arguments, starts, ends or returns its value in another way than
    /// libtapasco's.
    fn check_control_port(&self) -> Result<(), FileError> {
        let keys = &self.keys;
        if self.control.continues {
            let span = keys.protocol.as_ref().map(Spanned::span);
            return Err(self.error(span, "libtapasco never writes ap_continue"));
        }
        if self.control.polls {
            let span = keys.poll.as_ref().map(Spanned::span);
            return Err(self.error(span, "libtapasco waits only for an interrupt"));
        }
        if self.control.return_register.is_some_and(|offset| offset != TAPASCO_RETURN_REGISTER) {
            let span = keys.return_register.as_ref().map(Spanned::span);
            return Err(self.error(span, "libtapasco reads the return value only at 0x10"));
        }
        for (index, function) in self.pe.functions.iter().enumerate() {
            for argument in &function.arguments {
                if !argument_registers().any(|offset| offset == argument.register) {
                    let cause = format!(
                        "{} has `{}` at {:#x}, and libtapasco writes only to 0x20, 0x30, 0x40 and \
                         so on",
                        title(function),
                        argument.name,
                        argument.register
                    );
                    return Err(self.error_in(index, cause));
                }
            }
        }
        Ok(())
    }

    /// Fails if no function would be left, or if libtapasco cannot place the buffers of one.
    fn check_functions(&self) -> Result<(), FileError> {
        if self.pe.functions.iter().all(|function| self.has_word_port(function)) {
            return Err(self.error_in(0, "libtapasco passes no buffer through a `port`".into()));
        }
        for function in &self.pe.functions {
            if let Some(scratch) = &self.keys.scratch
                && function.arguments.iter().any(|argument| argument.kind.buffer().is_some())
            {
                let cause = "libtapasco may put a buffer into the core's scratch memory";
                return Err(self.text.error(scratch.span(), cause));
            }
        }
        Ok(())
    }

    pub(super) fn has_word_port(&self, function: &Function) -> bool {
        let word_ports = &self.control.word_ports;
        function.arguments.iter().any(|argument| word_ports.contains(&argument.register))
    }
}

/// Lists the offsets to which libtapasco writes arguments.
fn argument_registers() -> impl Iterator<Item = u32> {
    (0..MOST_ARGUMENTS).map(register)
}

/// Puts a constant 0 into each argument register below the last one that `function` uses.
fn with_gaps_filled(mut function: Function) -> Function {
    let last = function.arguments.last().map_or(0, |argument| argument.register);
    for offset in argument_registers().take_while(|&offset| offset < last) {
        if function.arguments.iter().all(|argument| argument.register != offset) {
            function = function.with(&format!("{offset:#x}"), offset, Kind::Constant(0));
        }
    }
    function.arguments.sort_by_key(|argument| argument.register);
    function
}
