//! Writes that leave the old content or the new, whenever the process or the machine stops.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use same_file::Handle;

use crate::error::{IoContext, Result};
use crate::platform;

/// Ends the name of every temporary file, so that the file set can leave them out.
pub const TEMP_SUFFIX: &str = ".skilter-tmp";

/// Replaces the file at `path`, keeping its permissions. A link there is replaced, not followed.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with_mode(path, bytes, 0o666)
}

/// As [`write_file`], for a file that gets `mode` if it is new.
pub fn write_with_mode(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    write(path, bytes, mode, || Ok(()))
}

/// As [`write_file`], provided that `check` passes at the last moment, with other writers held off.
pub fn write_if(path: &Path, bytes: &[u8], check: impl FnOnce() -> Result<()>) -> Result<()> {
    write(path, bytes, 0o666, check)
}

fn write(path: &Path, bytes: &[u8], mode: u32, check: impl FnOnce() -> Result<()>) -> Result<()> {
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file")).or_cannot("write", path);
    }
    // A fixed name means that the next run reuses what a killed one left.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let temp = path.with_file_name(format!(".{name}{TEMP_SUFFIX}"));
    let mut file = open_locked(&temp, mode).or_cannot("write", path)?;
    let mut fill = || {
        file.set_len(0)?;
        if let Some(old) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()
    };
    let ready = fill().or_cannot("write", path).and_then(|()| check());
    let done = ready.and_then(|()| fs::rename(&temp, path).or_cannot("write", path));
    done.inspect_err(|_| drop(fs::remove_file(&temp)))
}

/// Waits until no other process holds `path`, and holds it until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    open_locked(path, 0o666).or_cannot("lock", path)
}

fn open_locked(path: &Path, mode: u32) -> io::Result<File> {
    loop {
        let (file, is_writable) =
            match platform::open_options(mode).write(true).create(true).open(path) {
                // It is another user's, or already had the mode of a read-only file that it replaces.
                Err(denied) if denied.kind() == io::ErrorKind::PermissionDenied => {
                    (platform::open_options(mode).read(true).open(path).or(Err(denied))?, false)
                }
                opened => (opened?, true),
            };
        file.lock()?;
        // The holder we waited for may have renamed or removed the file.
        let ours = Handle::from_file(file.try_clone()?)?;
        match Handle::from_path(path) {
            Ok(current) if current == ours && is_writable => return Ok(file),
            Ok(current) if current == ours => fs::remove_file(path)?,
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
}

/// Creates a file in a folder that nobody reads yet. [`flush_tree`] makes it durable.
pub fn stage_file(path: &Path, bytes: &[u8], executable: bool) -> Result<()> {
    let mut options = platform::open_options(if executable { 0o755 } else { 0o644 });
    let file = options.write(true).create_new(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).or_cannot("write", path)
}

/// Makes everything under `dir` durable, so that a rename cannot publish half of it.
pub fn flush_tree(dir: &Path) -> Result<()> {
    // One flush of the disk beats many of single files, but also waits for other programs' writes.
    const WORTH_A_DISK_FLUSH: usize = 32;
    let entries = || walkdir::WalkDir::new(dir).into_iter();
    if entries().nth(WORTH_A_DISK_FLUSH).is_some() && platform::flush_disk(dir).is_ok() {
        return Ok(());
    }
    entries().try_for_each(|entry| platform::flush(entry?.path())).or_cannot("flush", dir)
}

/// Puts the folder `staged` at `dest`, and removes what was there. Both are on one disk.
pub fn replace_dir(staged: &Path, dest: &Path) -> Result<()> {
    if fs::symlink_metadata(dest).is_err() {
        return fs::rename(staged, dest).or_cannot("create", dest);
    }
    let mut old = staged.to_owned();
    if platform::exchange(staged, dest).is_err() {
        old.as_mut_os_string().push(TEMP_SUFFIX);
        fs::rename(dest, &old).or_cannot("replace", dest)?;
        let put = fs::rename(staged, dest).inspect_err(|_| drop(fs::rename(&old, dest)));
        put.or_cannot("replace", dest)?;
    }
    fs::remove_dir_all(&old).or_cannot("remove", &old)
}
