//! A scratch project in which to run the binary, cut off from the user's settings and credentials.

mod findings;
pub mod generated;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const SKILTER: &str = env!("CARGO_BIN_EXE_skilter");

/// A valid SKILL.md.
pub fn skill_md(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Sorts mail. Use when the inbox is full.\n---\n{body}")
}

pub struct Project {
    _scratch: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

impl Project {
    pub fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        let base = scratch.path().canonicalize().unwrap();
        let (root, home) = (base.join("project"), base.join("home"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        Self { _scratch: scratch, root, home }
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    fn prepare(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.prepare(path), content).unwrap();
        self
    }

    /// Writes a valid skill, named for its folder.
    pub fn skill(&self, dir: &str, body: &str) -> &Self {
        self.write(format!("{dir}/SKILL.md"), skill_md(dir.rsplit('/').next().unwrap(), body))
    }

    pub fn link(&self, path: &str, target: &str) -> &Self {
        std::os::unix::fs::symlink(target, self.prepare(path)).unwrap();
        self
    }

    pub fn chmod(&self, path: &str, mode: u32) -> &Self {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Any program, set to run in the project with a clean environment.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.home);
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// skilter with these arguments, split as a shell would, for tests that add to the command.
    pub fn command(&self, args: &str) -> Command {
        let mut command = self.program(SKILTER);
        command.args(shlex::split(args).unwrap());
        command
    }

    pub fn run(&self, args: &str) -> Run {
        Run::of(&mut self.command(args))
    }

    /// As [`Self::run`], with one more environment variable.
    pub fn run_with(&self, args: &str, variable: &str, value: &str) -> Run {
        Run::of(self.command(args).env(variable, value))
    }

    /// Runs a shell script that has to succeed, with the binary as `$SKILTER`.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Run::of(self.program("sh").args(["-ec", script]).env("SKILTER", SKILTER)).exits(0).stdout
    }

    #[track_caller]
    pub fn git(&self, args: &str) -> String {
        self.sh(&format!("git -c user.name=Test -c user.email=test@example.com {args}"))
    }

    /// Commits everything, in a repository that is made if there is none.
    pub fn commit(&self) -> &Self {
        self.git("init -q -b main");
        self.git("add -A");
        self.git("commit -qm change");
        self
    }

    /// The digest of the one skill in `source`.
    #[track_caller]
    pub fn digest(&self, source: &str) -> String {
        let manifest = self.run(&format!("manifest {source}")).exits(0).json();
        manifest["skills"][0]["digest"].as_str().unwrap().to_owned()
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that `text` is on stdout or stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "no {text:?} in:\n{all}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(!all.contains(text), "{text:?} in:\n{all}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// Runs a property on the same `cases` inputs every time.
pub fn seeded(cases: u32) -> proptest::test_runner::TestRunner {
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// The string at `pointer` in each item.
pub fn column(items: &Value, pointer: &str) -> Vec<String> {
    let cell = |item: &Value| item.pointer(pointer).unwrap().as_str().unwrap().to_owned();
    items.as_array().unwrap().iter().map(cell).collect()
}
