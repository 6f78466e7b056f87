//! Tests of the real binary, in one crate so that they link once.
#![allow(clippy::unwrap_used)]

mod catalog;
mod manifest;
mod serve;
mod support;
