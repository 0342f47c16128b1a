//! Text whose private values and names of settings stay apart from its words.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What stands in a published result for a private value.
pub const WITHHELD: &str = "[private]";

macro_rules! settings {
    ($($name:ident,)*) => {
        /// A setting of a request. The command has a flag of the same name for each.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Setting { $($name),* }

        /// What the format string of [`message!`] may name.
        #[allow(non_upper_case_globals)]
        pub mod placeholders {
            $(pub const $name: super::Placeholder = super::Placeholder(super::Setting::$name);)*
        }
    };
}

settings! {
    // Consent and output
    Destroy, Yes, Force, Out,
    // The target
    Size, ReadOnly, Engine, Stripe, IoTimeout, InTurn, Meter, PowerSwitch,
    // The plan
    Plan, Only, Set, Var, Within, MaxWrite, Repeats, Scaling, AddTo, Again, Limits,
    // One workload
    Rw, ReadPercent, Time,
    // Figures and pictures
    Metric, Search, Table, Specs, Prices, Reviewed,
    // Imports
    As, Bs, Name, Part, LatencyUnit,
    // Meters' logs
    Offset, Start, ByLoad, Volts, Columns, Interval,
    // Traces
    Buffer, Device, End, Events, Format, TimeUnit,
}

impl Setting {
    /// As the command spells it, such as `--io-timeout`.
    pub fn flag(self) -> String {
        format!("--{}", serde_json::json!(self).as_str().expect("a setting is stored as its name"))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Part {
    Words(String),
    Setting { setting: Setting },
    Private { private: String },
}

/// Words, settings and private values in their order. Anything that can be displayed converts into plain words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Message(Vec<Part>);

/// Like `format!`, where the name of a [`Setting`] stands for that setting: `message!("use a {Size} under {limit}")`.
#[macro_export]
#[doc(hidden)]
macro_rules! message {
    ($($format:tt)*) => {{
        #[allow(unused_imports)]
        use $crate::message::placeholders::*;
        $crate::message::Message::format(format_args!($($format)*))
    }};
}

/// Writes its setting as one piece that starts with a NUL, which no path or argument can hold.
pub struct Placeholder(Setting);

impl Display for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("\0{}", serde_json::json!(self.0)))
    }
}

impl fmt::Write for Message {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let setting = piece.strip_prefix('\0').and_then(|name| serde_json::from_str(name).ok());
        match (setting, self.0.last_mut()) {
            (Some(setting), _) => self.0.push(Part::Setting { setting }),
            (None, Some(Part::Words(words))) => words.push_str(piece),
            (None, _) => self.0.push(Part::Words(piece.to_owned())),
        }
        Ok(())
    }
}

impl Message {
    pub fn format(arguments: fmt::Arguments) -> Self {
        let mut message = Self::default();
        fmt::write(&mut message, arguments).expect("writing to memory does not fail");
        message
    }

    /// A path, a name, or text from elsewhere that may hold one.
    pub fn private(value: impl Display) -> Self {
        Self(vec![Part::Private { private: value.to_string() }])
    }

    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// With each setting named by the command's flag.
    pub fn text(&self) -> String {
        self.text_naming(Setting::flag)
    }

    pub fn text_naming(&self, name: impl Fn(Setting) -> String) -> String {
        let text = |part: &Part| match part {
            Part::Words(text) | Part::Private { private: text } => text.clone(),
            Part::Setting { setting } => name(*setting),
        };
        self.0.iter().map(text).collect()
    }

    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        self.0
            .iter()
            .filter_map(|part| if let Part::Setting { setting } = part { Some(*setting) } else { None })
    }

    pub fn withhold_private(&mut self) {
        for part in self.0.iter_mut().filter(|part| matches!(part, Part::Private { .. })) {
            *part = Part::Words(WITHHELD.to_owned());
        }
    }
}

impl<T: Display> From<T> for Message {
    fn from(words: T) -> Self {
        Self(vec![Part::Words(words.to_string())])
    }
}
