//! The ID by which the user names what may be destroyed.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::text::printable;
use ssdlab_model::units::Bytes;

use super::ConsentRule;
use super::content::Content;
use super::decode::last_part;

/// Shows the user what would be lost, and returns what they typed.
pub type Prompt<'a> = &'a dyn Fn(&Question) -> Option<String>;

/// A request for consent, which a person answers by typing. Any other answer, or none, is a no.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Question {
    /// What could be lost.
    pub risk: Risk,
    /// The whole question, for people. It ends by saying what to type.
    pub text: String,
}

/// What a [`Question`] is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Risk {
    /// Everything on a drive or in a file will be lost.
    #[non_exhaustive]
    Destroy {
        /// Which drive or file, for people.
        target: String,
        /// What is on it, for people.
        holds: String,
        /// Typing this consents.
        id: String,
    },
    /// A test file goes to a drive that holds files, which a fake drive can lose. Typing `yes` consents.
    #[non_exhaustive]
    WriteBesideFiles {
        /// A place on that drive.
        path: String,
    },
}

/// What the user has agreed to lose.
#[derive(Default)]
pub struct Consent<'a> {
    /// The values of `--destroy`.
    pub ids: &'a [String],
    /// The user accepts that a fake drive may lose the files that are beside ours.
    pub yes: bool,
    pub rule: ConsentRule,
    /// Present if there is someone to ask.
    pub prompt: Option<Prompt<'a>>,
    /// Where the results go, which may not exist yet.
    pub results: Option<&'a Path>,
    /// The command as it was typed, if a refusal is to repeat it.
    pub command: Option<&'a str>,
}

/// What writing would destroy.
pub(super) struct Stake {
    pub description: String,
    /// Any of these gives it up. The first is the one that messages name.
    pub ids: Vec<String>,
}

impl Stake {
    /// `path` has its links resolved.
    pub fn file(path: &Path, size: Bytes) -> Self {
        Self { description: format!("{} (a file of {size})", path.display()), ids: vec![last_part(path)] }
    }
}

impl Consent<'_> {
    pub(super) fn covers(&self, stake: &Stake) -> bool {
        stake.ids.iter().any(|id| self.ids.contains(id))
    }

    /// Asks at the prompt, or says which `--destroy` is needed.
    pub(super) fn ask(&self, Stake { description: target, ids }: &Stake, content: &Content) -> Result<()> {
        let how = self.command.map_or("add".to_owned(), |command| format!("run:\n  {command}"));
        let id = as_argument(&ids[0]);
        let advice = message!("if all of that may be lost, {how} {Destroy}{id}");
        let cause = match (self.prompt, self.ids) {
            (Some(prompt), []) => {
                let warning = match self.rule {
                    ConsentRule::OfPowerCut => format!("Be warned: {}\n", ConsentRule::POWER_CUT_WARNING),
                    _ => String::new(),
                };
                let question = format!(
                    "This will destroy everything on {target}.\nIt holds {content}.\n{warning}Type {} to go on: ",
                    ids[0]
                );
                let risk =
                    Risk::Destroy { target: target.clone(), holds: content.to_string(), id: ids[0].clone() };
                let typed = prompt(&Question { risk, text: printable(&question) });
                if typed.is_some_and(|typed| ids.iter().any(|id| id == typed.trim())) {
                    return Ok(());
                }
                message!("that is not the ID of {target}, so nothing was written; it holds {content}")
            }
            (None, []) => message!("writing would destroy everything on {target}, which holds {content}"),
            (_, given) => {
                message!("{Destroy} {} does not name {target}, which holds {content}", given.join(", "))
            }
        };
        Err(Error::input(cause).needs_destroy(&ids[0]).fix(advice))
    }
}

/// An ID as it follows `--destroy`, or a path as it follows a command, so that it can be pasted into a shell.
pub fn as_argument(id: &str) -> String {
    let separator = if id.starts_with('-') { '=' } else { ' ' };
    if id.chars().all(|c| c.is_alphanumeric() || "-_.+:@/".contains(c) || (cfg!(windows) && c == '\\')) {
        format!("{separator}{id}")
    } else if cfg!(windows) {
        // The only quotes that cmd knows, and no file's name there holds one.
        format!("{separator}\"{id}\"")
    } else {
        format!("{separator}'{}'", id.replace('\'', r"'\''"))
    }
}
