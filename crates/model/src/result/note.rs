//! What happened during a test that its figures do not show.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::message::Message;
use crate::units::{Bytes, Nanos};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "note", rename_all = "snake_case")]
#[rustfmt::skip]
pub enum RunNote {
    StateRestored,
    OtherEngine { engine: String, began_with: String },
    /// The host paused during a step, which was measured again. The first try had written `written`.
    Paused { time: Nanos, step: String, written: Bytes },
    /// A step kept a processor busy, and its figure is from a try on more threads.
    MoreThreads { step: String, threads: u32 },
    MoreThreadsSlower { step: String, threads: u32 },
    PartlyErased { tested: Bytes },
    NoThermometer,
    Cooled { celsius: f64, waited: Nanos },
    StillCooling { celsius: f64, waited: Nanos },
    WriteCacheSwitched { on: bool },
    WriteCacheNotSwitched { on: bool },
    OnlyOneRound,
    /// The test went on from the state that the drive was already in.
    StateShared {
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_quickly_aged: bool,
    },
    /// `written` is what followed the fill. Unless the state `has_held`, the classic way came next.
    QuickSteadyState { written: Bytes, has_held: bool },
    /// From the reader of another tool's result, or from an erase that failed.
    Told { message: Message },
}

impl Display for RunNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = |on: &bool| if *on { "on" } else { "off" };
        f.write_str(&match self {
            Self::StateRestored => {
                "The review was resumed here, so the state that earlier tests had set was set again first.".into()
            }
            Self::OtherEngine { engine, began_with } => {
                format!("This test ran with the {engine} engine; the review began with {began_with}.")
            }
            Self::Paused { time, step, written } => format!(
                "ssdlab was stopped, or the machine slept, for {time} during \"{step}\", so that was measured again.{}",
                if written.0 > 0 { format!(" The first try wrote {}.", written.decimal()) } else { String::new() }
            ),
            Self::MoreThreads { step, threads } => format!(
                "\"{step}\" kept a processor busy, so its figure is from {threads} threads that shared the queue depth."
            ),
            Self::MoreThreadsSlower { step, threads } => {
                format!("\"{step}\" kept a processor busy, but {threads} threads were slower.")
            }
            Self::PartlyErased { tested } => {
                format!("Only the {tested} under test was erased; the rest of the drive is as it was found.")
            }
            Self::NoThermometer => {
                "The drive's temperature cannot be read, so there was no wait for it to cool.".into()
            }
            Self::Cooled { celsius, waited } => format!("The drive cooled to {celsius:.0} °C in {waited}."),
            Self::StillCooling { celsius, waited } => {
                format!("The drive had not finished cooling after {waited}: it was at {celsius:.0} °C.")
            }
            Self::WriteCacheSwitched { on } => format!("The drive's write cache was turned {}.", state(on)),
            Self::WriteCacheNotSwitched { on } => {
                format!("The write cache could not be turned {} on this target, and was left as it was.", state(on))
            }
            Self::OnlyOneRound => {
                "The measurement by which steadiness is judged was skipped, so only one round ran.".into()
            }
            Self::StateShared { is_quickly_aged } => format!(
                "The work before had left the drive in a state that this test needs, so it was not erased and filled again.{}",
                if *is_quickly_aged { " Quick preconditioning had made that state steady." } else { "" }
            ),
            Self::QuickSteadyState { written, has_held: true } => format!(
                "Steady state was reached by quick preconditioning: after one fill, {} of random writes built it and confirmed it.",
                written.decimal()
            ),
            Self::QuickSteadyState { written, has_held: false } => format!(
                "Quick preconditioning could not confirm steady state after {} of random writes, so the classic method followed.",
                written.decimal()
            ),
            Self::Told { message } => message.text(),
        })
    }
}
