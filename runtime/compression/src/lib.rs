//! Deflate, Brotli and Zstandard behind one interface. It knows nothing of the engine, so that the libraries' generic code
//! is compiled here, once.

pub mod brotli;
pub mod deflate;
pub mod zstd;

/// As the format's reference library names, numbers and words it.
pub struct Failure {
    pub code: String,
    pub number: i32,
    pub message: &'static str,
}

impl Failure {
    fn new(code: impl Into<String>, number: i32, message: &'static str) -> Failure {
        Failure { code: code.into(), number, message }
    }
}

pub struct Step {
    /// How many bytes of the input were used.
    pub taken: usize,
    pub output: Vec<u8>,
    /// Whether the stream has ended.
    pub outcome: Result<bool, Failure>,
}

/// A parameter's number and its value, as the format's reference library has them.
pub type Parameter = (u32, i32);

pub trait Stream: Send {
    /// Gives at most `room` bytes. `flush` is one of the format's own numbers.
    fn step(&mut self, input: &[u8], flush: u32, room: usize) -> Step;

    /// Whether the level could be changed. The stream must just have been flushed.
    fn set_level(&mut self, _level: i32) -> bool {
        false
    }
}
