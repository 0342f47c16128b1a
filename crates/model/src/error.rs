//! The one error type. Its kind decides the exit status; its text names the cause and the fix.

use std::fmt::{self, Display};

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The broad class of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Bad input, or a refusal to touch a target. Exit status 2.
    Input,
    /// Something failed while running. Exit status 1.
    Failed,
    /// The user asked to stop. Exit status 130.
    Interrupted,
}

/// What went wrong and, where there is one, how to fix it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    fix: Option<String>,
    is_media_error: bool,
}

impl Error {
    fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self { kind, cause: cause.to_string(), fix: None, is_media_error: false }
    }

    #[doc(hidden)]
    pub fn input(cause: impl Display) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    #[doc(hidden)]
    pub fn failed(cause: impl Display) -> Self {
        Self::new(ErrorKind::Failed, cause)
    }

    #[doc(hidden)]
    pub fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    /// The drive did not answer `what`.
    #[doc(hidden)]
    pub fn hung(what: &str, timeout: impl Display) -> Self {
        Self::failed(format!("{what} hung: it did not complete within {timeout}"))
            .fix("check the drive, its cable and the kernel's log; if it is only slow, raise --io-timeout")
    }

    /// Refuses a stored file that a later ssdlab wrote.
    #[doc(hidden)]
    pub fn newer_format(version: impl Display, newest_known: impl Display) -> Self {
        Self::input(format!(
            "it has format version {version}, newer than this ssdlab reads (up to {newest_known})"
        ))
        .fix("upgrade ssdlab")
    }

    /// Says what the user can do about it.
    #[doc(hidden)]
    pub fn fix(mut self, fix: impl Display) -> Self {
        self.fix = Some(fix.to_string());
        self
    }

    /// Says whether the drive itself failed a request at the place that was asked for.
    #[doc(hidden)]
    pub fn of_media(self, is_media_error: bool) -> Self {
        Self { is_media_error, ..self }
    }

    #[doc(hidden)]
    pub fn is_media_error(&self) -> bool {
        self.is_media_error
    }

    /// Puts where it happened in front of the cause.
    #[doc(hidden)]
    pub fn context(mut self, place: impl Display) -> Self {
        self.cause = format!("{place}: {}", self.cause);
        self
    }

    /// The broad class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong, without the advice.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What the user can do about it.
    pub fn advice(&self) -> Option<&str> {
        self.fix.as_deref()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fix {
            Some(fix) => write!(f, "{}; {fix}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Error {}
