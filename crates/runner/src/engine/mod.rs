//! The I/O loop. A [`Source`] says what to ask for and when; the engine keeps the queue full and measures.
//!
//! A worker drives one source. A lane is one queue with its workers: on a real target each worker has a
//! lane and a thread of its own, and on a simulated one all share a single lane in virtual time.

mod buffers;
mod coordinator;
mod failure;
mod lane;
mod offsets;
mod pauses;
mod recorder;
pub mod replay;
mod source;
mod synthetic;
#[cfg(test)]
mod tests;
mod timeline;
mod verifier;
mod worker;

pub use coordinator::{Observer, Settings, run};
pub use pauses::Pauses;
pub use source::{Job, Next, Planned, Source};
pub use synthetic::{jobs, memory_for};
pub use verifier::Verifier;
