//! Zip and tar.gz: reproducible writing, and reading that trusts nothing in the archive.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor, Read};
use std::ops::Bound::{Included, Unbounded};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use zip::write::{PreparedZipFile, SimpleFileOptions};
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use crate::error::{Error, Result};
use crate::limits::{ARCHIVE_BYTES, ARCHIVE_ENTRIES, ARCHIVE_RATIO, PATH_CHARS, SKILL_BYTES};
use crate::path::{self, RelPath, SKILL_FILE};
use crate::skill::{File, Skill};
use crate::text;

/// Deflate's level: within a few percent of the default's size, in about half its time.
const LEVEL: u8 = 3;

fn mode(file: &File) -> Result<u32> {
    Ok(if file.is_executable()? { 0o755 } else { 0o644 })
}

/// The skill as a zip with every path under `folder`, which may be empty.
/// Only paths, bytes and executable bits shape the result.
pub fn zip(skill: &Skill, folder: &str) -> Result<Vec<u8>> {
    let failed = |cause: &dyn Display| Error::failed(format!("cannot zip {}: {cause}", skill.root));
    let options = SimpleFileOptions::default()
        .system(System::Unix)
        .last_modified_time(DateTime::DEFAULT)
        .compression_method(CompressionMethod::Deflated)
        .compression_level(Some(LEVEL.into()));
    let deflate = |file: &File| {
        let (name, options) =
            (path::join(folder, &file.path), options.unix_permissions(mode(file)?));
        PreparedZipFile::from_data(name, options, file.bytes()?).map_err(|cause| failed(&cause))
    };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let deflated: Result<Vec<_>> = skill.files().par_iter().with_min_len(16).map(deflate).collect();
    for file in deflated? {
        zip.add_prepared_file(file).map_err(|cause| failed(&cause))?;
    }
    Ok(zip.finish().map_err(|cause| failed(&cause))?.into_inner())
}

/// As [`zip`], but a tar.gz.
pub fn tar_gz(skill: &Skill, folder: &str) -> Result<Vec<u8>> {
    let failed = |cause| Error::failed(format!("cannot archive {}: {cause}", skill.root));
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::new(LEVEL.into())));
    for file in skill.files() {
        let bytes = file.bytes()?;
        let mut header = tar::Header::new_ustar();
        header.set_size(bytes.len() as u64);
        header.set_mode(mode(file)?);
        header.set_mtime(0);
        header.set_uid(0);
        header.set_gid(0);
        tar.append_data(&mut header, path::join(folder, &file.path), &bytes[..]).map_err(failed)?;
    }
    tar.into_inner().and_then(GzEncoder::finish).map_err(failed)
}

/// Every file of a zip or tar.gz, under its path in the archive. Errors start with `label`.
pub(crate) fn read(bytes: &[u8], label: &str) -> Result<Vec<File>> {
    let by_ratio = (bytes.len() as u64).saturating_mul(ARCHIVE_RATIO).max(2 * SKILL_BYTES);
    let limit = by_ratio.min(ARCHIVE_BYTES);
    let mut unpacked = Unpacked { files: BTreeMap::new(), entries: 0, limit, room: limit };
    match bytes {
        [0x1f, 0x8b, ..] => unpacked.read_tar(bytes),
        [b'P', b'K', ..] => unpacked.read_zip(bytes),
        _ => Err(Error::failed("it is neither a zip nor a tar.gz")),
    }
    .map_err(|error| error.about(label))?;
    Ok(unpacked.files.into_values().collect())
}

/// The one skill in an archive, with or without a wrapper folder, as exactly its files.
pub fn read_skill(bytes: &[u8], label: &str) -> Result<Skill> {
    let mut files = read(bytes, label)?;
    let wrapper =
        files.first().and_then(|file| file.path.split_once('/')).map(|(top, _)| top.to_owned());
    let wrapper = wrapper.filter(|top| files.iter().all(|f| path::below(&f.path, top).is_some()));
    if let Some(top) = &wrapper {
        for file in &mut files {
            file.path = RelPath::new(&file.path[top.len() + 1..])?;
        }
    }
    if !files.iter().any(|file| file.path.eq_ignore_ascii_case(SKILL_FILE)) {
        return Err(Error::refused(format!("it has no {SKILL_FILE} at its top")).about(label));
    }
    let mut skill = Skill::from_files(label, files)?;
    skill.folder = wrapper;
    Ok(skill)
}

struct Unpacked {
    files: BTreeMap<RelPath, File>,
    entries: usize,
    limit: u64,
    room: u64,
}

fn damaged(cause: impl Display) -> Error {
    Error::refused(format!("the archive is damaged: {cause}")).with_help("make or fetch it again")
}

fn not_a_file(name: &str) -> Error {
    Error::refused(format!("`{name}` is a link or device")).with_help("archive regular files only")
}

impl Unpacked {
    fn read_zip(&mut self, bytes: &[u8]) -> Result<()> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        if zip.has_duplicate_names() {
            return Err(Error::refused("two of its entries have the same path"));
        }
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index).map_err(damaged)?;
            let name = self.name(entry.name_raw())?;
            if entry.is_symlink() {
                return Err(not_a_file(&name));
            } else if !name.ends_with('/') {
                let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or(0));
                self.add(&name, size, mode, &mut entry)?;
            }
        }
        Ok(())
    }

    fn read_tar(&mut self, bytes: &[u8]) -> Result<()> {
        // The cap also bounds what the tar reader takes in by itself, such as long names.
        let headers = 2048 * ARCHIVE_ENTRIES as u64;
        let mut tar = tar::Archive::new(MultiGzDecoder::new(bytes).take(self.limit + headers));
        for entry in tar.entries().map_err(damaged)? {
            let mut entry = entry.map_err(damaged)?;
            let name = self.name(&entry.path_bytes())?;
            let kind = entry.header().entry_type();
            if kind.is_file() {
                let (size, mode) = (entry.size(), entry.header().mode().map_err(damaged)?);
                self.add(&name, size, mode, &mut entry)?;
            } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
                return Err(not_a_file(&name));
            }
        }
        // The checksum comes after the last entry.
        io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop).map_err(damaged)
    }

    /// Counts an entry, and reads its name. Some Windows tools write `\` for `/`.
    fn name(&mut self, raw: &[u8]) -> Result<String> {
        self.entries += 1;
        if self.entries > ARCHIVE_ENTRIES {
            return Err(Error::refused(format!("it has more than {ARCHIVE_ENTRIES} entries")));
        }
        let name = str::from_utf8(raw).map_err(|_| {
            Error::refused(format!("the name `{}` is not UTF-8", String::from_utf8_lossy(raw)))
        })?;
        Ok(name.replace('\\', "/"))
    }

    fn add(&mut self, name: &str, size: u64, mode: u32, content: &mut dyn Read) -> Result<()> {
        let path = RelPath::new(name.trim_start_matches("./"))?;
        if path.chars().count() > 2 * PATH_CHARS {
            let start = text::shortened(&path, 60);
            return Err(Error::refused(format!("the path `{start}` is too long")));
        }
        self.room = self.room.checked_sub(size).ok_or_else(|| {
            let limit = text::size(self.limit);
            Error::refused(format!("it unpacks to more than {limit}, the limit for its size"))
        })?;
        let mut bytes = Vec::with_capacity(size as usize);
        if content.take(size + 1).read_to_end(&mut bytes).map_err(damaged)? as u64 != size {
            return Err(damaged(format!("`{path}` is not of the size that it claims")));
        }
        let folder = format!("{path}/");
        let next = self.files.range::<str, _>((Included(&*folder), Unbounded)).next();
        let is_folder = next.is_some_and(|(next, _)| next.starts_with(&folder));
        let under_file =
            path.match_indices('/').any(|(at, _)| self.files.contains_key(&path[..at]));
        if is_folder || under_file || self.files.contains_key(&path) {
            return Err(Error::refused(format!("two of its entries claim the path `{path}`")));
        }
        self.files.insert(path.clone(), File::new(path, bytes, mode & 0o100 != 0));
        Ok(())
    }
}
