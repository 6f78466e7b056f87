//! `sync`, `login` and the MCP client, against a server that can be made to misbehave.

mod dialects;
mod faults;
mod lifecycle;
mod local_work;
mod login;
pub mod server;
mod strangers;

use crate::support::Project;
use server::Server;

const DEMO: &str = "skills/demo/SKILL.md";

/// A server with the skill `demo`, and a project that has synced it into `skills/`.
fn synced() -> (Server, Project) {
    let (server, project) = (Server::start(), Project::new());
    server.skill("demo", "First.\n").file("demo/notes.md", "Notes.\n");
    server.sync(&project, "demo --into skills --yes").exits(0);
    server.forget();
    (server, project)
}

/// A fresh checkout of `paths`, on a machine that has never run skilter.
fn clone_of(project: &Project, paths: &str) -> Project {
    let clone = Project::new();
    project.sh(&format!("cp -R {paths} '{}'", clone.root.display()));
    clone
}
