//! All that is needed only to read what earlier releases stored.

mod journal;
mod roles;

pub(crate) use journal::Upgrade;
pub use journal::old_note;
pub use roles::step_id;
