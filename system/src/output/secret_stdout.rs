//! Protects secrets on standard output, which the shell may have sent to a file.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;

use rustix::fs::{OFlags, fcntl_getfl};
use same_file::Handle;

use crate::draft::OWNER_ONLY;

/// The bits of a file's mode that are for its group and for all others.
const NOT_THE_OWNERS: u32 = 0o077;

/// Gives mode 0600 to a file that the shell has made for this command alone, as with `> key`.
///
/// A file that is appended to, or that has text already, is a log. Others may need to read it, so
/// its mode stays, and the user is told.
pub(super) fn make_private() -> io::Result<()> {
    let stdout = Handle::stdout()?;
    let file = stdout.as_file();
    let metadata = file.metadata()?;
    let others_may_read = metadata.permissions().mode() & NOT_THE_OWNERS != 0;
    if !metadata.is_file() || !others_may_read {
        return Ok(());
    }
    let is_log = metadata.len() > 0 || fcntl_getfl(file)?.contains(OFlags::APPEND);
    if is_log {
        let warning =
            "warning: a secret goes to standard output, which is a log that others can read";
        // With standard error closed, there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{warning}");
        return Ok(());
    }
    file.set_permissions(Permissions::from_mode(OWNER_ONLY))
}
