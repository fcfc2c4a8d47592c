//! What each function returns.

use std::ffi::CStr;

use upshift_vm::{JsResult, Throw};

/// `napi_status`, without those that are never given.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub enum Status {
    #[default]
    Ok = 0,
    InvalidArg = 1,
    ObjectExpected = 2,
    StringExpected = 3,
    NameExpected = 4,
    FunctionExpected = 5,
    NumberExpected = 6,
    BooleanExpected = 7,
    ArrayExpected = 8,
    GenericFailure = 9,
    PendingException = 10,
    Cancelled = 11,
    EscapeCalledTwice = 12,
    HandleScopeMismatch = 13,
    CallbackScopeMismatch = 14,
    QueueFull = 15,
    Closing = 16,
    BigintExpected = 17,
    DateExpected = 18,
    ArraybufferExpected = 19,
    DetachableArraybufferExpected = 20,
    CannotRunJs = 23,
}

impl Status {
    /// Add-ons put these into the errors that they throw, so they are Node's words.
    pub fn message(self) -> Option<&'static CStr> {
        Some(match self {
            Status::Ok => return None,
            Status::InvalidArg => c"Invalid argument",
            Status::ObjectExpected => c"An object was expected",
            Status::StringExpected => c"A string was expected",
            Status::NameExpected => c"A string or symbol was expected",
            Status::FunctionExpected => c"A function was expected",
            Status::NumberExpected => c"A number was expected",
            Status::BooleanExpected => c"A boolean was expected",
            Status::ArrayExpected => c"An array was expected",
            Status::GenericFailure => c"Unknown failure",
            Status::PendingException => c"An exception is pending",
            Status::Cancelled => c"The async work item was cancelled",
            Status::EscapeCalledTwice => c"napi_escape_handle already called on scope",
            Status::HandleScopeMismatch => c"Invalid handle scope usage",
            Status::CallbackScopeMismatch => c"Invalid callback scope usage",
            Status::QueueFull => c"Thread-safe function queue is full",
            Status::Closing => c"Thread-safe function handle is closing",
            Status::BigintExpected => c"A bigint was expected",
            Status::DateExpected => c"A date was expected",
            Status::ArraybufferExpected => c"An arraybuffer was expected",
            Status::DetachableArraybufferExpected => c"A detachable arraybuffer was expected",
            Status::CannotRunJs => c"Cannot run JavaScript",
        })
    }

    #[inline(always)]
    pub fn unless(self, condition: bool) -> Outcome {
        if condition { Ok(()) } else { Err(self.into()) }
    }

    #[inline(always)]
    pub fn if_none<T>(self, value: Option<T>) -> Outcome<T> {
        value.ok_or(self.into())
    }

    /// The exception stays pending, but the function gives this status for it.
    #[inline(always)]
    pub fn if_thrown<T>(self, result: JsResult<T>) -> Outcome<T> {
        result.map_err(|throw| Failure { status: self, throw: Some(throw) })
    }

    /// For a function that has no environment in which to note its failure.
    pub fn of(body: impl FnOnce() -> Outcome) -> Status {
        body().map_or_else(|failure| failure.status, |()| Status::Ok)
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub struct Failure {
    pub status: Status,
    /// The engine has an exception pending, which the add-on is to get.
    pub throw: Option<Throw>,
}

impl From<Status> for Failure {
    #[inline(always)]
    fn from(status: Status) -> Failure {
        Failure { status, throw: None }
    }
}

impl From<Throw> for Failure {
    #[inline(always)]
    fn from(throw: Throw) -> Failure {
        Failure { status: Status::PendingException, throw: Some(throw) }
    }
}
