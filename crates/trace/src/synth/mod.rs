//! Traces synthesised from published statistics, or from a user's own.

mod generator;
mod mix;
mod profile;

pub use profile::Profile;
