//! The I/O loop.
