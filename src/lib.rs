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

#![warn(missing_docs)]

// Top to bottom: a module imports only from its own group and those below it.
pub mod cli;
mod lsp;

mod catalog;
mod push;
mod scaffold;
pub mod serve;
mod sync;

pub mod lint;
pub mod report;
mod source;

mod lock;
mod remote;
mod rules;
mod store;

pub mod archive;
pub mod manifest;
mod target;

pub mod config;
pub mod discover;
pub mod skill;

mod atomic;
pub mod digest;
pub mod error;
pub mod finding;
mod git;
#[doc(hidden)]
pub mod limits;
pub mod path;
mod platform;
mod state;
mod stored;
mod text;
mod tree;
mod uri;
mod watch;
