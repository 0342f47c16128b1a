//! The user's choice of plan, tests and parameters.

use std::path::{Path, PathBuf};

use super::{Plan, builtin};
use crate::error::{Error, ErrorCode, Result, message};
use crate::text::suggest;

pub(super) const MAX_REPEATS: u32 = 1000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    /// The name of a built-in suite or test, or a file.
    pub plan: Option<String>,
    /// That file byte by byte, since a path need not be UTF-8.
    pub raw_path: Option<PathBuf>,
    /// The tests to keep; all, if empty.
    pub only: Vec<String>,
    /// `TEST.KEY=VALUE`, or `KEY=VALUE` for every test that has the key.
    pub set: Vec<String>,
    pub repeats: Option<u32>,
}

/// One `--set`.
pub(super) struct Setting<'a> {
    pub typed: &'a str,
    pub test: Option<&'a str>,
    pub key: String,
    pub value: &'a str,
}

impl Selection {
    /// Of what was typed as the plan.
    pub fn of(typed: Option<PathBuf>) -> Self {
        Self {
            plan: typed.as_ref().map(|path| path.display().to_string()),
            raw_path: typed,
            ..Self::default()
        }
    }

    /// The plan's file, if it is one.
    pub fn path(&self) -> Option<&Path> {
        self.raw_path.as_deref().or(self.plan.as_deref().map(Path::new))
    }

    /// Applies `only` and `repeats` to a plan that was not written in TOML.
    pub fn narrow(&self, mut plan: Plan) -> Result<Plan> {
        self.check_only(&plan.name, &plan.tests.iter().map(|test| test.name.as_str()).collect::<Vec<_>>())?;
        plan.tests.retain(|test| self.keeps(&test.name));
        plan.repeats = self.repeats_or(plan.repeats)?;
        Ok(plan)
    }

    pub(super) fn wanted(&self) -> impl Iterator<Item = &str> {
        self.only.iter().flat_map(|names| names.split(',')).map(str::trim).filter(|name| !name.is_empty())
    }

    pub(super) fn keeps(&self, test: &str) -> bool {
        self.wanted().next().is_none() || self.wanted().any(|name| name.eq_ignore_ascii_case(test))
    }

    pub(super) fn check_only(&self, plan: &str, tests: &[&str]) -> Result<()> {
        self.wanted().try_for_each(|name| {
            check_test(name, plan, tests).map_err(|error| error.context(message!("{Only}")))
        })
    }

    pub(super) fn repeats_or(&self, planned: u32) -> Result<u32> {
        match self.repeats.unwrap_or(planned) {
            repeats @ 1..=MAX_REPEATS => Ok(repeats),
            repeats => Err(Error::input(format!("a plan cannot run {repeats} times"))
                .fix(format!("choose from 1 to {MAX_REPEATS} repeats"))),
        }
    }

    pub(super) fn settings(&self) -> Result<Vec<Setting<'_>>> {
        self.set.iter().map(|typed| Setting::parse(typed)).collect()
    }
}

impl<'a> Setting<'a> {
    fn parse(typed: &'a str) -> Result<Self> {
        let (name, value) = typed.split_once('=').ok_or_else(|| {
            Error::input(message!("{Set} {typed} gives no value"))
                .fix(message!("write it as TEST.KEY=VALUE, like {Set} consistency.time=20s"))
        })?;
        let (test, key) = name.rsplit_once('.').map_or((None, name), |(test, key)| (Some(test.trim()), key));
        Ok(Self { typed, test, key: key.trim().replace('-', "_"), value: value.trim() })
    }
}

pub(super) fn check_test(name: &str, plan: &str, tests: &[&str]) -> Result<()> {
    if tests.iter().any(|test| test.eq_ignore_ascii_case(name)) {
        return Ok(());
    }
    let advice = match builtin::text(name) {
        Some(_) => message!("run it with {Plan} {name}"),
        None => suggest(name, tests.iter().copied()).into(),
    };
    Err(Error::input(format!("the plan `{plan}` has no test `{name}`")).coded(ErrorCode::BadPlan).fix(advice))
}
