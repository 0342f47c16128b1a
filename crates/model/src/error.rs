//! The one error type. Its kind decides the exit status, its code and fields are for programs, and its text names the
//! cause and the fix.

use std::fmt::{self, Display};
use std::io;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::message;
pub use crate::message::{Message, Setting};
use crate::request::Op;
use crate::units::Bytes;

/// The result of anything that can fail in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The broad class of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// Bad input, or a refusal to touch a target. Exit status 2.
    Input,
    /// Something failed while running. Exit status 1.
    Failed,
    /// The user asked to stop. Exit status 130.
    Interrupted,
}

/// What went wrong, for a program to act on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// Writing beside the user's files needs a yes.
    NeedsConsent,
    /// Writing would destroy the target. The field `destroy_id` has the ID that gives it up.
    NeedsDestroy,
    /// The target is mounted, or another program or run is using it or the result.
    InUse,
    /// Something is already at the place for the output.
    OutputExists,
    NotFound,
    NoPermission,
    /// The filesystem or the drive cannot be written to.
    ReadOnly,
    NoRoom,
    /// A plan, or the choice of its tests and parameters, has a mistake.
    BadPlan,
    /// A later ssdlab wrote the file.
    NewerFormat,
    /// A result's journal is damaged.
    Damaged,
    /// The drive did not answer in time.
    Hung,
    /// The drive could not read or write a block.
    MediaError,
    /// The drive did not return what was written.
    WrongData,
    Disconnected,
    Interrupted,
    /// Only the [`ErrorKind`] is known. A later version may give such an error a code of its own.
    #[default]
    #[serde(other)]
    Other,
}

/// The particulars of an [`Error`], as far as they apply.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ErrorFields {
    /// The file, folder or drive that it is about.
    pub path: Option<String>,
    /// The value of the setting `destroy` that would give up the target.
    pub destroy_id: Option<String>,
    /// The request that failed or hung.
    pub request: Option<FailedRequest>,
    /// The operating system's number for the error.
    pub os_error: Option<i32>,
}

/// A read, write, trim or flush that went wrong. The offset and the length are in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FailedRequest {
    pub op: Op,
    pub offset: u64,
    pub length: u64,
}

impl Display for FailedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.op {
            Op::Flush => f.write_str("a flush"),
            op => write!(f, "a {} of {} at offset {}", op.name(), Bytes(self.length), self.offset),
        }
    }
}

/// What went wrong and, where there is one, how to fix it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ErrorDetails")]
struct Details {
    kind: ErrorKind,
    code: ErrorCode,
    #[serde(flatten)]
    fields: ErrorFields,
    /// What went wrong, in words that name the command's flags.
    cause: String,
    /// What the user can do about it, likewise.
    advice: Option<String>,
    /// The same two with their settings apart, for a front end that has its own names for those.
    cause_parts: Message,
    advice_parts: Option<Message>,
    #[serde(skip)]
    source: Source,
}

/// The system's error. Errors are compared and stored without it, as their fields and their cause repeat it.
#[derive(Debug, Clone, Default)]
struct Source(Option<Arc<AssertUnwindSafe<io::Error>>>);

impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Source {}

/// How the inner crates make errors.
#[doc(hidden)]
impl Error {
    fn new(kind: ErrorKind, cause: Message) -> Self {
        Self(Box::new(Details {
            kind,
            code: ErrorCode::Other,
            fields: ErrorFields::default(),
            cause: cause.text(),
            advice: None,
            cause_parts: cause,
            advice_parts: None,
            source: Source::default(),
        }))
    }

    pub fn input(cause: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Input, cause.into())
    }

    pub fn failed(cause: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Failed, cause.into())
    }

    pub fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted".into()).coded(ErrorCode::Interrupted)
    }

    /// The drive did not answer `what`.
    pub fn hung(what: impl Display, timeout: impl Display) -> Self {
        Self::failed(format!("{what} hung: it did not complete within {timeout}")).coded(ErrorCode::Hung).fix(
            message!(
                "check the drive, its cable and the kernel's log; if it is only slow, raise {IoTimeout}"
            ),
        )
    }

    /// Refuses a stored file that a later ssdlab wrote.
    pub fn newer_format(version: impl Display, newest_known: impl Display) -> Self {
        Self::input(format!(
            "it has format version {version}, newer than this ssdlab reads (up to {newest_known})"
        ))
        .coded(ErrorCode::NewerFormat)
        .fix("upgrade ssdlab")
    }

    /// Says what the user can do about it.
    pub fn fix(mut self, fix: impl Into<Message>) -> Self {
        let fix = fix.into();
        (self.0.advice, self.0.advice_parts) = (Some(fix.text()), Some(fix));
        self
    }

    pub fn coded(mut self, code: ErrorCode) -> Self {
        self.0.code = code;
        self
    }

    /// Gives it `code` only if it has none more exact.
    pub fn or_coded(self, code: ErrorCode) -> Self {
        if self.code() == ErrorCode::Other { self.coded(code) } else { self }
    }

    pub fn about(mut self, path: impl AsRef<Path>) -> Self {
        self.0.fields.path = Some(path.as_ref().display().to_string());
        self
    }

    pub fn of_request(mut self, request: FailedRequest) -> Self {
        self.0.fields.request = Some(request);
        self
    }

    pub fn needs_destroy(mut self, id: &str) -> Self {
        self.0.fields.destroy_id = Some(id.to_owned());
        self.coded(ErrorCode::NeedsDestroy)
    }

    /// Makes the system's error its source, and takes the code from that.
    pub fn because(mut self, cause: &io::Error) -> Self {
        use io::ErrorKind::*;

        let copy = || io::Error::new(cause.kind(), cause.to_string());
        let source = cause.raw_os_error().map_or_else(copy, io::Error::from_raw_os_error);
        self.0.fields.os_error = cause.raw_os_error();
        self.0.source = Source(Some(Arc::new(AssertUnwindSafe(source))));
        self.or_coded(match cause.kind() {
            NotFound => ErrorCode::NotFound,
            PermissionDenied => ErrorCode::NoPermission,
            ReadOnlyFilesystem => ErrorCode::ReadOnly,
            StorageFull | QuotaExceeded | FileTooLarge => ErrorCode::NoRoom,
            AlreadyExists => ErrorCode::OutputExists,
            ResourceBusy => ErrorCode::InUse,
            _ => ErrorCode::Other,
        })
    }

    /// Puts where it happened in front of the cause.
    pub fn context(self, place: impl Into<Message>) -> Self {
        self.reworded(|cause| place.into().and(": ").and(cause))
    }

    /// Changes the words of the cause, and keeps all else.
    pub fn reworded(mut self, change: impl FnOnce(Message) -> Message) -> Self {
        self.0.cause_parts = change(std::mem::take(&mut self.0.cause_parts));
        self.0.cause = self.0.cause_parts.text();
        self
    }
}

impl Error {
    /// The broad class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, for a program to act on.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// Its particulars.
    pub fn fields(&self) -> &ErrorFields {
        &self.0.fields
    }

    /// What went wrong, without the advice.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What the user can do about it. It names settings by the command's flags.
    pub fn advice(&self) -> Option<&str> {
        self.0.advice.as_deref()
    }

    /// The settings of the request that the advice would change.
    pub fn remedies(&self) -> Vec<Setting> {
        self.0.advice_parts.iter().flat_map(Message::settings).collect()
    }

    /// The same error, whose cause and advice call each setting by the name that `name` gives it.
    pub fn naming_settings(mut self, name: impl Fn(Setting) -> String) -> Self {
        self.0.cause = self.0.cause_parts.text_naming(&name);
        self.0.advice = self.0.advice_parts.as_ref().map(|advice| advice.text_naming(&name));
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.advice() {
            Some(fix) => write!(f, "{}; {fix}", self.cause()),
            None => f.write_str(self.cause()),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.0.as_ref().map(|source| &source.0 as _)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_names_settings_as_data_and_a_users_text_stays_text() {
        let path = "/mnt/{Size} --out";
        let error = Error::input("no room").fix(message!("use a smaller {Size} in {path}, or {IoTimeout}"));
        assert_eq!(error.advice(), Some("use a smaller --size in /mnt/{Size} --out, or --io-timeout"));
        assert_eq!(error.remedies(), [Setting::Size, Setting::IoTimeout]);

        let sent: Error = serde_json::from_value(serde_json::json!(error)).unwrap();
        assert_eq!(sent, error);
        let worded = sent.naming_settings(|setting| format!("<{setting:?}>"));
        assert_eq!(worded.advice(), Some("use a smaller <Size> in /mnt/{Size} --out, or <IoTimeout>"));
    }

    #[test]
    fn the_systems_error_is_the_source_and_gives_the_code() {
        let error =
            Error::input("cannot open").because(&io::ErrorKind::PermissionDenied.into()).context("a test");
        assert_eq!((error.code(), error.cause()), (ErrorCode::NoPermission, "a test: cannot open"));
        let source = std::error::Error::source(&error).unwrap().downcast_ref::<io::Error>().unwrap();
        assert_eq!(source.kind(), io::ErrorKind::PermissionDenied);
    }
}
