//! Small results for tests.
