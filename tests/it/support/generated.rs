//! Files in the repository that a command writes.

use std::fs;
use std::path::Path;

/// Fails if the file at `path` is not `content`. With `SKILTER_BLESS` set, rewrites it first.
#[track_caller]
pub fn assert_current(path: &str, content: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("SKILTER_BLESS").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
    }
    let is_current = fs::read_to_string(&file).is_ok_and(|stored| stored == content);
    assert!(is_current, "{path} is stale: run `SKILTER_BLESS=1 cargo test`");
}
