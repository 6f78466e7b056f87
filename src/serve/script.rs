//! Running a skill's script for `execute_skill_script`.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::sync::Semaphore;

use super::shelf::Served;
use super::{blocking, tools};
use crate::error::{Error, IoContext, Result};
use crate::limits::{SCRIPT_OUTPUT_BYTES, SCRIPT_SECONDS, SCRIPTS_AT_ONCE};
use crate::skill::{File, Skill};
use crate::{platform, text};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Call {
    /// The skill's name.
    pub name: String,
    /// The script, as listed under <skill_resources>.
    #[serde(alias = "script")]
    path: String,
    /// Its arguments, passed as they are: no shell reads them.
    #[serde(default)]
    args: Vec<String>,
    /// A time limit shorter than the server's.
    timeout_seconds: Option<u64>,
}

/// Keeps the number of running scripts down.
pub(super) struct Runner(Semaphore);

impl Runner {
    pub fn new() -> Self {
        Self(Semaphore::new(SCRIPTS_AT_ONCE as usize))
    }

    /// Waits until no script is running.
    pub async fn idle(&self) {
        drop(self.0.acquire_many(SCRIPTS_AT_ONCE).await);
    }

    /// Runs the published bytes in a copy of the skill, where what it leaves out is out of reach
    /// of relative paths. Dropping the future ends the script and whatever it started.
    pub async fn run(&self, skill: &Served, call: Call) -> Result<CallToolResult> {
        if !skill.is_local {
            let why = format!("`{}` is a remote skill, whose scripts are never run", call.name);
            return Err(Error::refused(why));
        }
        let (program, options) = interpreter(&call.path, &tools::read(skill, &call.path).await?)?;
        let _turn = self.0.acquire().await;
        let mut files = Vec::new();
        for file in &skill.record.files {
            let bytes = tools::read(skill, &file.path).await?;
            files.push(File::new(file.path.clone(), bytes, file.executable));
        }
        let copy = Skill::from_files(&call.name, files)?;
        let home = blocking(move || {
            let home = platform::private_temp_dir()
                .or_cannot("create a folder in", &std::env::temp_dir())?;
            copy.stage(&home.path().join("skill")).map(|()| home)
        })
        .await?;
        let dir = home.path().join("skill");

        let mut command = Command::new(&program);
        command.args(options).arg(dir.join(&call.path)).args(&call.args).current_dir(&dir);
        let inherited = |name| Some((name, std::env::var_os(name)?));
        command.env_clear().envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(inherited));
        command.env("HOME", home.path()).env("TMPDIR", home.path()).env("LANG", "C.UTF-8");
        let seconds =
            call.timeout_seconds.map_or(SCRIPT_SECONDS, |asked| asked.min(SCRIPT_SECONDS));
        supervise(command, seconds)
            .await
            .map_err(|cause| Error::refused(format!("cannot run `{program}`: {cause}")))
    }
}

/// The program that runs the script, and its one optional argument, as the kernel reads `#!`.
/// Starting it by name needs no executable bit, which remotes and some disks lose.
fn interpreter(path: &str, script: &[u8]) -> Result<(String, Option<String>)> {
    let first_line = text::as_text(script).and_then(|text| text.lines().next());
    if let Some(line) = first_line.and_then(|line| line.strip_prefix("#!")).map(str::trim) {
        return Ok(match line.split_once([' ', '\t']) {
            Some((program, option)) => (program.into(), Some(option.trim().into())),
            None => (line.into(), None),
        });
    }
    match Path::new(path).extension().and_then(|extension| extension.to_str()) {
        Some("py") => Ok(("python3".into(), None)),
        Some("sh") => Ok(("sh".into(), None)),
        Some("js" | "mjs" | "cjs") => Ok(("node".into(), None)),
        _ => Err(Error::refused(format!("`{path}` is not a script"))
            .with_help("a script starts with `#!`, or ends in .py, .sh or .js")),
    }
}

/// A script's processes, which end when this is dropped.
struct Group(u32);

impl Drop for Group {
    fn drop(&mut self) {
        platform::kill_group(self.0);
    }
}

async fn supervise(mut command: Command, seconds: u64) -> std::io::Result<CallToolResult> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    platform::lead_group(command.as_std_mut());
    let mut child = command.spawn()?;
    let group = child.id().map(Group);
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let (out, err) = (child.stdout.take(), child.stderr.take());
    let exit = async {
        let status = child.wait().await;
        // What it left running would keep the pipes open.
        drop(group);
        status.map_err(|cause| cause.to_string())
    };
    let finished = async {
        tokio::try_join!(exit, capture(out, &mut stdout), capture(err, &mut stderr))
            .map(|(status, ..)| status)
    };
    let ended = tokio::time::timeout(Duration::from_secs(seconds), finished).await;
    let ended = ended.unwrap_or_else(|_| Err(format!("it ran for over {seconds} s")));
    let mut result = json!({
        "exit_code": ended.as_ref().ok().and_then(|status| status.code()),
        "stdout": String::from_utf8_lossy(&stdout),
        "stderr": String::from_utf8_lossy(&stderr),
    });
    Ok(match ended {
        Ok(status) if status.success() => CallToolResult::structured(result),
        Ok(_) => CallToolResult::structured_error(result),
        Err(why) => {
            result["stopped"] = why.into();
            CallToolResult::structured_error(result)
        }
    })
}

async fn capture(pipe: Option<impl AsyncRead + Unpin>, into: &mut Vec<u8>) -> Result<(), String> {
    let Some(pipe) = pipe else { return Ok(()) };
    let read = pipe.take(SCRIPT_OUTPUT_BYTES + 1).read_to_end(into).await;
    let read = read.map_err(|cause| cause.to_string())?;
    if read as u64 <= SCRIPT_OUTPUT_BYTES {
        return Ok(());
    }
    into.pop();
    Err(format!("it wrote over {}", text::size(SCRIPT_OUTPUT_BYTES)))
}
