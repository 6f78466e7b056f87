//! The one error type: what went wrong, the way out, and which exit code it earns.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

/// A result whose error is ready to show to a person.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something skilter refused, or could not do.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    help: Option<String>,
    refusal: bool,
    in_doubt: bool,
}

impl Error {
    /// The job could not run: usage, configuration, I/O, network or credentials. Exits 2.
    pub fn failed(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, refusal: false, in_doubt: false }
    }

    /// The job ran and the answer is no: a conflict, a refused skill, a failed check. Exits 1.
    pub fn refused(message: impl Into<String>) -> Self {
        Self { refusal: true, ..Self::failed(message) }
    }

    /// A failed file operation, worded as "cannot `action` `path`: cause".
    pub(crate) fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        use io::ErrorKind::*;
        let error = Self::failed(format!("cannot {action} {}: {cause}", path.display()));
        match cause.kind() {
            NotFound => error.with_help("check the spelling of the path"),
            PermissionDenied | ReadOnlyFilesystem => error.with_help("check its permissions"),
            StorageFull | QuotaExceeded => error.with_help("free some disk space and run again"),
            FileTooLarge => error.with_help("check that it is the right file, and make it smaller"),
            InvalidData => error.with_help("save it as UTF-8"),
            _ => error,
        }
    }

    /// Adds the next step to take.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Names what the error is about, in front of its message.
    #[must_use]
    pub(crate) fn about(mut self, subject: impl Display) -> Self {
        self.message = format!("{subject}: {}", self.message);
        self
    }

    /// The same error, for where it means that the job cannot run.
    #[must_use]
    pub(crate) fn into_failure(self) -> Self {
        Self { refusal: false, ..self }
    }

    /// The same error, for a write that the remote may have carried out all the same.
    #[must_use]
    pub(crate) fn in_doubt(self) -> Self {
        Self { in_doubt: true, ..self }
    }

    /// Whether the write that failed may have been carried out.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.in_doubt
    }

    /// Whether this is an answer of "no" rather than a failure to run.
    pub fn is_refusal(&self) -> bool {
        self.refusal
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl miette::Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }
}

/// Puts the path into an I/O error, which the standard library leaves out.
pub(crate) trait IoContext<T> {
    fn or_cannot(self, action: &str, path: &Path) -> Result<T>;

    /// As [`Self::or_cannot`], with `None` where there is no such file.
    fn unless_absent(self, action: &str, path: &Path) -> Result<Option<T>>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn or_cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(action, path, &cause))
    }

    fn unless_absent(self, action: &str, path: &Path) -> Result<Option<T>> {
        match self {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            result => result.map(Some).or_cannot(action, path),
        }
    }
}
