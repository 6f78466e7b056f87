//! Tests of the real binary, in one crate so that they link once.
#![allow(clippy::unwrap_used)]

mod catalog;
mod discovery;
mod docs;
mod fix;
mod formats;
mod frontmatter;
mod help;
mod hostile;
mod hosts;
mod interrupted;
mod layout;
mod limits;
mod links;
mod lsp;
mod manifest;
mod new;
mod pack;
mod push;
mod rules;
mod safety;
mod serve;
mod settings;
mod staged;
mod stored;
mod support;
mod sync;
mod watch;
mod yaml;
