//! The tests and suites in `plans/`, compiled in.

const PLANS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/plans.rs"));

/// In alphabetical order.
pub fn names() -> impl Iterator<Item = &'static str> {
    PLANS.iter().map(|(name, _)| *name)
}

/// The plan as it was written, comments included.
pub fn text(name: &str) -> Option<&'static str> {
    PLANS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, text)| *text)
}
