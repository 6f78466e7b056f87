//! Findings as text, one file a format. Each format escapes by its own rules.

pub mod diff;
pub mod human;
