//! `skilter push`, against stand-ins for the hosts.

mod faults;
mod hasmcp;
mod history;
mod oci;
mod prune;
mod round_trip;
mod site;
mod vendors;

use std::process::Command;

use base64::prelude::*;
use serde_json::json;

use crate::hosts::{Anthropic, HasMcp, Host, OpenAi, PROVIDER, Registry, Service, TOKEN};
use crate::support::{Project, Run};

/// A stand-in that skilter can be pointed at.
trait Reachable: Service + Default {
    /// Gives `command` the address and `token`, and returns how the remote is written.
    fn reach(url: &str, token: &str, project: &Project, command: &mut Command) -> String;
}

impl Reachable for HasMcp {
    fn reach(url: &str, token: &str, _: &Project, command: &mut Command) -> String {
        command.env("HASMCP_BASE_URL", format!("{url}/api/v1")).env("HASMCP_ACCESS_TOKEN", token);
        format!("hasmcp:{PROVIDER}")
    }
}

impl Reachable for Anthropic {
    fn reach(url: &str, token: &str, _: &Project, command: &mut Command) -> String {
        command.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_API_KEY", token);
        "anthropic:".into()
    }
}

impl Reachable for OpenAi {
    fn reach(url: &str, token: &str, _: &Project, command: &mut Command) -> String {
        command.env("OPENAI_BASE_URL", format!("{url}/v1")).env("OPENAI_API_KEY", token);
        "openai:".into()
    }
}

impl Reachable for Registry {
    fn reach(url: &str, token: &str, project: &Project, _: &mut Command) -> String {
        let registry = url.trim_start_matches("http://");
        let login = json!({"auth": BASE64_STANDARD.encode(format!("ci:{token}"))});
        let config = json!({"auths": {registry: login}});
        project.write(project.home.join(".docker/config.json"), config.to_string());
        format!("oci://{registry}/team")
    }
}

fn start<S: Reachable>() -> (Project, Host<S>) {
    (Project::new(), Host::start(S::default()))
}

impl Project {
    /// skilter with `REMOTE` in its arguments standing for `host`.
    fn command_on<S: Reachable>(&self, host: &Host<S>, token: &str, args: &str) -> Command {
        let mut command = self.command("");
        let remote = S::reach(&host.url, token, self, &mut command);
        command.args(shlex::split(&args.replace("REMOTE", &remote)).unwrap());
        command
    }

    /// Runs skilter against `host`. Whatever happens, the token is in no output.
    #[track_caller]
    fn on<S: Reachable>(&self, host: &Host<S>, args: &str) -> Run {
        Run::of(&mut self.command_on(host, TOKEN, args)).never_says(TOKEN)
    }

    /// A fresh clone, with no state of this machine's.
    fn fresh_clone(&self, options: &str) -> Self {
        let clone = Self::new();
        clone.git(&format!("clone -q {options} file://{} .", self.root.display()));
        clone
    }
}

impl Run {
    /// Each skill's action in the JSON of a push, as "create a, unchanged b".
    #[track_caller]
    fn actions(&self) -> String {
        let json = self.json();
        let skills = json["skills"].as_array().unwrap().iter();
        let words = skills.map(|s| format!("{} {}", s["action"], s["name"]).replace('"', ""));
        words.collect::<Vec<_>>().join(", ")
    }
}

/// The text of the live SKILL.md of `name`.
fn live<S: Service>(host: &Host<S>, name: &str) -> String {
    let (_, mut files) = host.skills().into_iter().find(|(held, _)| held == name).unwrap();
    String::from_utf8(files.remove("SKILL.md").unwrap()).unwrap()
}

/// Makes a test of a generic function for each of these hosts.
macro_rules! on_each {
    ($test:ident: $($name:ident = $service:ident),+) => {
        mod $test {
            $(#[test]
            fn $name() {
                super::$test::<crate::hosts::$service>();
            })+
        }
    };
    ($test:ident) => {
        on_each!($test: hasmcp = HasMcp, anthropic = Anthropic, openai = OpenAi);
    };
}
use on_each;
