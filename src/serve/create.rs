//! Putting a client's skill into the served folder, whole or not at all.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use crate::atomic::{self, TEMP_SUFFIX};
use crate::config::Config;
use crate::digest::Digest;
use crate::error::{IoContext, Result};
use crate::skill::{LeftOut, Reason, Skill};
use crate::tree::{Disk, Tree};
use crate::{discover, text};

/// Makes `dest` the folder of `skill`, provided that it is absent or has the digest `replaces`.
pub(super) fn write(
    skill: &Skill,
    dest: &Path,
    replaces: Option<Digest>,
    config: &Config,
) -> Result<()> {
    // Fixed names, so that the next write clears what a killed one left.
    let lock_file = dest.with_file_name(format!(".lock{TEMP_SUFFIX}"));
    let staged = dest.with_file_name(format!(".new{TEMP_SUFFIX}"));
    let _lock = atomic::lock(&lock_file)?;
    let _ = fs::remove_dir_all(&staged);
    let write = || {
        skill.stage(&staged)?;
        check_served_whole(skill, &staged, config)?;
        atomic::flush_tree(&staged)?;
        check_replaceable(skill, dest, replaces, config)?;
        atomic::replace_dir(&staged, dest)
    };
    let written = write();
    let _ = fs::remove_dir_all(&staged);
    fs::remove_file(&lock_file).or_cannot("remove", &lock_file).and(written)
}

/// The skill in `dir` itself, shown as `name`.
pub(super) fn on_disk(dir: &Path, name: &str, config: &Config) -> Option<Skill> {
    let disk: Arc<dyn Tree> = Arc::new(Disk);
    discover::one(&disk, dir, name, config)?.skills.pop()
}

/// A file that the file set leaves out would be stored but never served, under another digest.
fn check_served_whole(skill: &Skill, staged: &Path, config: &Config) -> Result<()> {
    let read_back = on_disk(staged, skill.name(), config);
    let paths = skill.files().iter().map(|file| file.path.as_str());
    let lost: Vec<_> = paths
        .filter(|path| read_back.as_ref().is_none_or(|back| back.file(path).is_none()))
        .collect();
    if lost.is_empty() {
        return Ok(());
    }
    Err(skill
        .refusal(format!("this server would not serve {}", text::listed(&lost, 5)))
        .with_help("leave out debris, .env files and what its folder ignores"))
}

fn check_replaceable(
    skill: &Skill,
    dest: &Path,
    replaces: Option<Digest>,
    config: &Config,
) -> Result<()> {
    let Ok(metadata) = dest.symlink_metadata() else {
        return match replaces {
            None => Ok(()),
            Some(_) => Err(skill
                .refusal("conflict: the skill to replace is gone")
                .with_help("create it anew")),
        };
    };
    let Some(old) = on_disk(dest, skill.name(), config).filter(|_| metadata.is_dir()) else {
        return Err(skill
            .refusal("conflict: something else has its name on the server")
            .with_help("rename the skill"));
    };
    let digest = old.digest()?;
    if replaces != Some(digest) && digest != skill.digest()? {
        return Err(skill.refusal(format!("conflict: the server has {digest}")).with_help(
            "give that digest as `replaces`, or mend or remove its folder on the server",
        ));
    }
    // No client has seen these, so none can have meant to delete them.
    let is_precious =
        |entry: &LeftOut| entry.reason != Reason::Debris || entry.path.ends_with(".git");
    if old.left_out.iter().any(is_precious) {
        let why = "its folder on the server holds files that are not served, which would be lost";
        return Err(skill.refusal(why).with_help("move them away on the server"));
    }
    Ok(())
}
