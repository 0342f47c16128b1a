//! Power meters and their logs.
