//! The private folder of the preloaded library and the socket, under a path that programs take literally.
//!
//! The loader splits `LD_PRELOAD` at spaces and colons and expands `$LIB` in it, libtapasco reads its
//! settings as UTF-8, and the path of a socket has at most 107 bytes. Where `TMPDIR` does not suit all of
//! them, programs reach the folder through this process's descriptor for it, in `/proc`.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::StatVfsMountFlags;
use tempfile::TempDir;

const LIBRARY: &str = "preload.so";
const SOCKET: &str = "tlkm";

/// The size of `sun_path`, less the zero at its end.
const LONGEST_SOCKET_PATH: usize = 107;

/// It is removed when this is dropped.
pub(super) struct Folder {
    /// The path that programs are given.
    public_path: PathBuf,
    /// What a path in `/proc` leads through.
    _descriptor: Option<File>,
    real: TempDir,
}

impl Folder {
    /// Makes the folder in `TMPDIR`.
    pub fn create() -> io::Result<Self> {
        let private = Permissions::from_mode(0o700);
        let real = tempfile::Builder::new().prefix("pqcha-exec-").permissions(private).tempdir()?;
        if rustix::fs::statvfs(real.path())?.f_flag.contains(StatVfsMountFlags::NOEXEC) {
            return Err(io::Error::other("it is mounted noexec"));
        }
        if is_plain(real.path()) {
            return Ok(Self { public_path: real.path().into(), _descriptor: None, real });
        }
        let descriptor = File::open(real.path())?;
        // In a PID namespace, /proc may know this process by another number than the process itself.
        let process = fs::read_link("/proc/self").map_err(|error| {
            io::Error::other(format!("a long or unusual path needs /proc/self: {error}"))
        })?;
        let public_path =
            Path::new("/proc").join(process).join(format!("fd/{}", descriptor.as_raw_fd()));
        Ok(Self { public_path, _descriptor: Some(descriptor), real })
    }

    pub fn library(&self) -> PathBuf {
        self.public_path.join(LIBRARY)
    }

    pub fn socket(&self) -> PathBuf {
        self.public_path.join(SOCKET)
    }

    /// The two files and the folder, in `TMPDIR`.
    pub fn real_paths(&self) -> [PathBuf; 3] {
        let folder = self.real.path();
        [folder.join(LIBRARY), folder.join(SOCKET), folder.into()]
    }
}

impl Drop for Folder {
    /// Removes by name, which works even when no descriptor is left to list the folder with.
    fn drop(&mut self) {
        let [library, socket, folder] = self.real_paths();
        // `TempDir` tries again with whatever is left.
        let _ = fs::remove_file(library);
        let _ = fs::remove_file(socket);
        let _ = fs::remove_dir(folder);
    }
}

fn is_plain(folder: &Path) -> bool {
    let socket = folder.join(SOCKET);
    let bytes = socket.as_os_str().as_bytes();
    bytes.len() <= LONGEST_SOCKET_PATH
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(byte))
}
