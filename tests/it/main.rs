//! Tests of the real binary, in one crate so that they link once.
#![allow(clippy::unwrap_used)]

mod catalog;
mod formats;
mod lsp;
mod manifest;
mod new;
mod serve;
mod staged;
mod support;
mod watch;
