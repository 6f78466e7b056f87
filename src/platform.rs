//! Everything that differs between operating systems.

use std::ffi::OsString;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::tree::{Entries, Kind};

/// Whether the owner may run the file, which is all that git and archives keep of a mode.
pub fn is_executable(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0;
    #[cfg(not(unix))]
    return false;
}

/// A path as git prints it: any bytes on Unix, and UTF-8 elsewhere.
pub fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// Options that refuse a link and never wait on a pipe, in case one took a listed file's place.
/// A file that they create gets `mode`, less the umask.
pub fn open_options(mode: u32) -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        use std::os::unix::fs::OpenOptionsExt;
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
        options.custom_flags(flags.bits().cast_signed()).mode(mode);
    }
    options
}

/// A temporary folder that only this user can enter.
pub fn private_temp_dir() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("skilter-").tempdir()
}

static STOP_IS_AWAITED: AtomicBool = AtomicBool::new(false);

/// Resolves on Ctrl-C or a service manager's request to stop, counting from this call.
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    let signal = stop_signal()?;
    STOP_IS_AWAITED.store(true, Relaxed);
    Ok(async move { _ = signal.await })
}

/// The exit code that such a request stands for, unless [`stop_requested`] takes care of it.
pub async fn stop_unheeded() -> Option<i32> {
    Some(stop_signal().ok()?.await).filter(|_| !STOP_IS_AWAITED.load(Relaxed))
}

fn stop_signal() -> io::Result<impl Future<Output = i32>> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => 130,
                _ = terminate.recv() => 143,
            }
        })
    }
    #[cfg(windows)]
    tokio::signal::windows::ctrl_c()
        .map(async |mut interrupt| interrupt.recv().await.map_or(0, |()| 130))
}

/// A folder's entries. On Linux this saves the `fstat` and the buffer that `read_dir` takes for
/// each folder, which counts where listing is most of the job.
pub fn list(dir: &Path) -> io::Result<Entries> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{FileType, Mode, OFlags, RawDir};
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let mut buffer = [std::mem::MaybeUninit::uninit(); 16 * 1024];
        let mut raw = RawDir::new(rustix::fs::open(dir, flags, Mode::empty())?, &mut buffer);
        let mut entries = Entries::new();
        while let Some(entry) = raw.next().transpose()? {
            let name = entry.file_name().to_bytes();
            let kind = match entry.file_type() {
                _ if matches!(name, b"." | b"..") => continue,
                FileType::RegularFile => Kind::File,
                FileType::Directory => Kind::Dir,
                _ => dir.join(os_string(name)).symlink_metadata()?.file_type().into(),
            };
            entries.push((os_string(name), kind));
        }
        Ok(entries)
    }
    #[cfg(not(target_os = "linux"))]
    {
        let named =
            |entry: std::fs::DirEntry| Ok((entry.file_name(), Kind::from(entry.file_type()?)));
        std::fs::read_dir(dir)?.map(|entry| named(entry?)).collect()
    }
}

/// Reads up to `size` bytes in as few calls as the system allows; `read_to_end` starts at 8 KiB.
pub fn read_up_to(file: &File, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size);
    #[cfg(unix)]
    if size > 0 {
        use rustix::{buffer::spare_capacity, io};
        io::retry_on_intr(|| io::read(file, spare_capacity(&mut bytes)))?;
    }
    if bytes.len() < size {
        io::Read::read_to_end(&mut io::Read::take(file, (size - bytes.len()) as u64), &mut bytes)?;
    }
    Ok(bytes)
}

/// Swaps two paths in one step, or fails where the system cannot.
pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
    }
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    Err(io::ErrorKind::Unsupported.into())
}

/// Flushes the whole disk that holds `path` in one call, or fails where the system cannot.
pub fn flush_disk(path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    return Ok(rustix::fs::syncfs(File::open(path)?)?);
    #[cfg(not(target_os = "linux"))]
    return Err(io::ErrorKind::Unsupported.into());
}

/// Flushes one file or folder. Windows flushes only what is open for writing, and no folder.
pub fn flush(path: &Path) -> io::Result<()> {
    if cfg!(windows) && path.is_dir() {
        return Ok(());
    }
    File::options().read(true).write(cfg!(windows)).open(path)?.sync_all()
}

/// Puts the process that `command` starts, and all that it starts in turn, in a group of their own.
pub fn lead_group(command: &mut std::process::Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
}

/// Kills the process `id` and those that it started, whichever are still running.
pub fn kill_group(id: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(id.cast_signed()) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    #[cfg(windows)]
    let _ =
        std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
}

/// Opens `url` in the program that `BROWSER` names, else in the system's browser.
pub fn browse(url: &str) -> io::Result<()> {
    use std::process::{Command, Stdio};
    let system = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let mut command = Command::new(std::env::var_os("BROWSER").unwrap_or(system.into()));
    command.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(drop)
}
