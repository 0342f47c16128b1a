//! Queues of I/O requests, with one file per back end.

mod queue;

pub(crate) use queue::{Backend, Completion, Engine, Queue, QueueSpec, Request};
