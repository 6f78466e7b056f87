//! The terminal: data to stdout, messages to stderr, and the exit code that they add up to.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use miette::Diagnostic;
use serde::Serialize;

use crate::error::Error;
use crate::finding::Finding;
use crate::report;
use crate::text::{printable, printable_json};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const HINT: Style = AnsiColor::Cyan.on_default().bold();
pub const BOLD: Style = Style::new().bold();

/// Writes for the commands. Messages are made printable here, so callers pass any text.
#[derive(Debug, Default)]
pub struct Ui {
    pub quiet: bool,
    pub verbose: bool,
    exit_code: AtomicU8,
}

impl Ui {
    pub fn new(quiet: bool, verbose: bool) -> Self {
        Self { quiet, verbose, exit_code: AtomicU8::new(0) }
    }

    pub fn exit_code(&self) -> u8 {
        self.exit_code.load(Relaxed)
    }

    /// Whether text for stdout should be styled.
    pub fn color(&self) -> bool {
        AutoStream::choice(&io::stdout()) != ColorChoice::Never
    }

    /// `style` if stdout is in colour, else no style.
    pub fn style(&self, style: Style) -> Style {
        if self.color() { style } else { Style::new() }
    }

    /// The columns to fill, if stdout is a terminal.
    pub fn width(&self) -> Option<usize> {
        terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into())
    }

    /// Writes data as it is; the caller makes others' text [`printable`]. A closed pipe is no error.
    pub fn print(&self, text: impl AsRef<[u8]>) {
        let mut out = AutoStream::always(io::stdout().lock());
        match out.write_all(text.as_ref()).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                self.report(&Error::failed(format!("cannot write the output: {cause}")));
            }
            _ => {}
        }
    }

    pub fn json(&self, value: &impl Serialize) {
        match serde_json::to_string_pretty(value) {
            Ok(json) => self.print(printable_json(json) + "\n"),
            Err(cause) => self.report(&Error::failed(format!("cannot write JSON: {cause}"))),
        }
    }

    /// Says what was done, as in "Packed demo 1.0". Silent under `-q`.
    pub fn status(&self, verb: &str, message: impl Display) {
        if !self.quiet {
            self.say(GOOD, verb, message);
        }
    }

    /// Silent under `-q`.
    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            self.say(HINT, "note:", message);
        }
    }

    /// Silent under `-q`, and no change to the exit code.
    pub fn warn(&self, message: impl Display) {
        if !self.quiet {
            self.say(CAUTION, "warning:", message);
        }
    }

    /// Shows an error with its help, and lets the exit code remember it.
    pub fn report(&self, error: &Error) {
        self.say(BAD, "error:", error);
        if let Some(help) = error.help() {
            self.say(HINT, " help:", help);
        }
        self.exit_code.fetch_max(if error.is_refusal() { 1 } else { 2 }, Relaxed);
    }

    /// Reports the errors among `results`, and returns the rest.
    pub fn successes<T>(&self, results: Vec<Result<T, Error>>) -> Vec<T> {
        results.into_iter().filter_map(|result| self.success(result)).collect()
    }

    /// Reports `result` if it is an error, so that the command can go on without it.
    pub fn success<T>(&self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.report(&error)).ok()
    }

    /// [Reports](Self::report) each of `errors`.
    pub fn report_all<'a>(&self, errors: impl IntoIterator<Item = &'a Error>) {
        errors.into_iter().for_each(|error| self.report(error));
    }

    /// Shows findings on stderr, for a command whose data is something else.
    pub fn findings(&self, findings: &[&Finding]) {
        if !findings.is_empty() {
            self.eprint(&report::human::render(findings, true, self.width()));
        }
    }

    /// Makes the exit code 1, for an answer of "no" that was already shown.
    pub fn answer_no(&self) {
        self.exit_code.fetch_max(1, Relaxed);
    }

    /// Asks a yes-or-no question, or returns `None` where there is no terminal to ask.
    pub fn confirm(&self, question: &str) -> Option<bool> {
        (io::stdin().is_terminal() && io::stderr().is_terminal()).then(|| {
            self.eprint(&format!("{BOLD}{}{BOLD:#} [y/N] ", printable(question)));
            let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
            matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
        })
    }

    /// Later lines are indented, so that no text can pass for a message of skilter's own.
    pub fn say(&self, style: Style, label: &str, message: impl Display) {
        let message = message.to_string();
        // GitHub Actions obeys a line that starts with `::`, however far it is indented.
        let line = |line: &str| {
            let escape = if line.trim_start().starts_with("::") { "\\" } else { "" };
            format!("{escape}{}", printable(line))
        };
        let lines: Vec<_> = message.lines().map(line).collect();
        self.eprint(&format!("{style}{label}{style:#} {}\n", lines.join("\n    ")));
    }

    /// Writes to stderr as it is, less its styles if that is not in colour.
    pub fn eprint(&self, text: &str) {
        let colored = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        let text =
            if colored { text.into() } else { anstream::adapter::strip_str(text).to_string() };
        // One write a message, and nowhere left to report its failure.
        let _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
    }
}
