//! Plans from the outside: listed, printed, mistyped, run and shown.

mod files;
mod roles;
mod running;
