//! Lint, pack, publish, sync and serve Agent Skills.
//!
//! The bytes you linted are the bytes an agent gets, and one digest proves it at every step.
//!
//! ```
//! use skilter::{config::Config, discover, lint::Linter};
//!
//! let config = Config::default();
//! let linter = Linter::new(&config, &Default::default())?;
//! for skill in discover::on_disk("fixtures/skills", &config)?.skills {
//!     assert!(linter.check(&skill).passed());
//!     println!("{} {}", skill.digest()?, skill.name());
//! }
//! # Ok::<(), skilter::error::Error>(())
//! ```

// Top to bottom: a module imports only from its own group and those below it.
pub mod cli;
pub mod lsp;

pub mod catalog;
pub mod push;
pub mod scaffold;
pub mod serve;
pub mod sync;

pub mod lint;
pub mod report;
pub mod source;

pub mod lock;
pub mod remote;
pub mod rules;
pub mod store;

pub mod archive;
pub mod manifest;
pub mod target;

pub mod config;
pub mod discover;
pub mod skill;

pub mod atomic;
pub mod digest;
pub mod error;
pub mod finding;
pub mod git;
pub mod limits;
pub mod path;
pub mod platform;
pub mod state;
mod stored;
pub mod text;
pub mod tree;
mod uri;
pub mod watch;
