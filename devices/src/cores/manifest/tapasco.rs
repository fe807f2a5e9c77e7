//! Whether libtapasco can drive a core. It writes only whole arguments, in order, at fixed offsets.

use pqcha_runtime::spec::{Function, Kind, PeSpec, register};
use pqcha_system::FileError;

use super::{Manifest, RETURN, title};

/// Far more than any core has.
const MOST_ARGUMENTS: usize = 256;

impl Manifest {
    /// The PE as the `tapasco` device calls it, or why it cannot.
    pub fn for_tapasco(&self) -> Result<PeSpec, FileError> {
        let refuse = |error: FileError| {
            Err(error.advise("the `tapasco` device cannot drive this core; `--device rtl` can"))
        };
        let keys = &self.keys;
        if let Some(protocol) = keys.protocol.as_ref().filter(|_| self.control.continues) {
            return refuse(self.text.error(protocol.span(), "libtapasco never writes ap_continue"));
        } else if let Some(poll) = keys.poll.as_ref().filter(|_| self.control.polls) {
            return refuse(self.text.error(poll.span(), "libtapasco waits only for an interrupt"));
        } else if self.control.return_register.is_some_and(|offset| offset != RETURN) {
            let span = keys.return_register.as_ref().map(|it| it.span());
            return refuse(self.error(span, "libtapasco reads the return value only at 0x10"));
        }

        let mut pe = self.pe.clone();
        let has_ports = |function: &Function| {
            function.arguments.iter().any(|it| self.control.word_ports.contains(&it.register))
        };
        if pe.functions.iter().all(has_ports) {
            return refuse(self.error_in(0, "libtapasco passes no buffer through a `port`".into()));
        }
        for (index, function) in pe.functions.iter_mut().enumerate() {
            let place = |offset| (0..MOST_ARGUMENTS).position(|n| register(n) == offset);
            if let Some(stray) = function.arguments.iter().find(|it| place(it.register).is_none()) {
                let (name, offset) = (&stray.name, stray.register);
                let cause = format!(
                    "{} has `{name}` at {offset:#x}, and libtapasco writes only to 0x20, 0x30, 0x40 and so on",
                    title(function)
                );
                return refuse(self.error_in(index, cause));
            }
            let has_buffers = function.arguments.iter().any(|it| it.kind.buffer().is_some());
            if let Some(scratch) = keys.scratch.as_ref().filter(|_| has_buffers) {
                let cause = "libtapasco may put a buffer into the core's scratch memory";
                return refuse(self.text.error(scratch.span(), cause));
            }
            fill_gaps(function);
        }
        pe.functions.retain(|function| !has_ports(function));
        match pe.id {
            0 => Err(self
                .error(None, "the `tapasco` device finds a PE by its id, and there is none")
                .advise("add `id = N`, as given to `tapasco import`")),
            _ => Ok(pe),
        }
    }
}

fn fill_gaps(function: &mut Function) {
    let last = function.arguments.last().map_or(0, |it| it.register);
    for offset in (0..).map(register).take_while(|&offset| offset < last) {
        if function.arguments.iter().all(|it| it.register != offset) {
            *function = function.clone().with(&format!("{offset:#x}"), offset, Kind::Constant(0));
        }
    }
    function.arguments.sort_by_key(|it| it.register);
}
