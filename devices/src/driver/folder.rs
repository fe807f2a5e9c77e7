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

const LIBRARY_NAME: &str = "preload.so";
const SOCKET_NAME: &str = "tlkm";

/// This is the size of `sun_path`, less the zero at its end.
const MAX_SOCKET_PATH_BYTES: usize = 107;

/// Dropping this removes the folder.
pub(super) struct Folder {
    /// The path that programs are given.
    public_path: PathBuf,
    /// The open folder, if the public path leads through its descriptor.
    _descriptor: Option<File>,
    /// The folder under its own path in `TMPDIR`.
    real: TempDir,
}

impl Folder {
    /// Makes the folder in `TMPDIR`. Fails if no library could be loaded from there.
    pub fn create() -> io::Result<Self> {
        let owner_only = Permissions::from_mode(0o700);
        let real =
            tempfile::Builder::new().prefix("pqcha-exec-").permissions(owner_only).tempdir()?;
        let mount_flags = rustix::fs::statvfs(real.path())?.f_flag;
        if mount_flags.contains(StatVfsMountFlags::NOEXEC) {
            return Err(io::Error::other("it is mounted noexec"));
        }
        if suits_programs(real.path()) {
            return Ok(Self { public_path: real.path().into(), _descriptor: None, real });
        }
        let descriptor = File::open(real.path())?;
        let public_path = path_in_proc(&descriptor)?;
        Ok(Self { public_path, _descriptor: Some(descriptor), real })
    }

    /// Returns the path under which programs find the library.
    pub fn library(&self) -> PathBuf {
        self.public_path.join(LIBRARY_NAME)
    }

    /// Returns the path under which programs find the socket.
    pub fn socket(&self) -> PathBuf {
        self.public_path.join(SOCKET_NAME)
    }

    /// Lists the library, the socket and the folder, by their paths in `TMPDIR`.
    pub fn real_paths(&self) -> [PathBuf; 3] {
        let folder = self.real.path();
        [folder.join(LIBRARY_NAME), folder.join(SOCKET_NAME), folder.into()]
    }
}

impl Drop for Folder {
    /// Removes the files by name, which works even when no descriptor is left to list the folder with.
    fn drop(&mut self) {
        let [library, socket, folder] = self.real_paths();
        // After a failure, `TempDir` tries again with whatever is left.
        let _ = fs::remove_file(library);
        let _ = fs::remove_file(socket);
        let _ = fs::remove_dir(folder);
    }
}

/// Tells whether the path of `folder` is short enough for a socket, and has only ordinary characters.
fn suits_programs(folder: &Path) -> bool {
    let socket = folder.join(SOCKET_NAME);
    let bytes = socket.as_os_str().as_bytes();
    let is_ordinary = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
    bytes.len() <= MAX_SOCKET_PATH_BYTES && bytes.iter().all(is_ordinary)
}

/// Returns the path by which other processes reach this process's `descriptor`.
fn path_in_proc(descriptor: &File) -> io::Result<PathBuf> {
    // In a PID namespace, /proc may know this process by another number than the process itself does.
    let process_id = fs::read_link("/proc/self").map_err(|error| {
        io::Error::other(format!("a long or unusual path needs /proc/self: {error}"))
    })?;
    Ok(Path::new("/proc").join(process_id).join(format!("fd/{}", descriptor.as_raw_fd())))
}
