//! Listing the built-in plans, and printing a plan.

use std::path::PathBuf;

use anstyle::Style;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_formats::import;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{self, Needs, Selection, builtin};
use ssdlab_report::style::{FAINT, STRONG};
use ssdlab_report::table::{Cell, Emphasis, Row, Table};
use ssdlab_report::terminal::Page;

use crate::ToText;

/// The built-in plans.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Plans {
    /// Those of several tests.
    pub suites: Vec<BuiltIn>,
    /// Those of one test, which has the plan's name.
    pub tests: Vec<BuiltIn>,
}

/// A plan, or a trace's profile, that comes with ssdlab.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BuiltIn {
    /// What a request calls it.
    pub name: String,
    /// For people.
    pub title: String,
    /// Of a suite, the names of its tests.
    pub tests: Vec<String>,
    /// Of a test, what it cannot run without, such as `a whole drive`.
    pub needs: Option<&'static str>,
}

/// Prints a plan as TOML, as `ssdlab plans NAME` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PrintPlan {
    /// A built-in plan or test, a plan file, or a fio or Iometer job file
    pub name: Option<PathBuf>,
    /// Print a built-in plan with its parameters substituted and its loops unrolled
    #[cfg_attr(feature = "cli", arg(long, requires = "name"))]
    pub resolved: bool,
    /// Change a parameter first; implies --resolved
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEST.KEY=VALUE", requires = "name"))]
    pub set: Vec<String>,
    /// Give a value to a variable of a job file
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=VALUE", requires = "name"))]
    pub var: Vec<String>,
}

impl PrintPlan {
    /// The plan that is named, or else the default one. `notice` hears what is ignored of a job file.
    ///
    /// # Errors
    /// If the plan cannot be loaded.
    pub fn toml(&self, notice: impl Fn(&str)) -> Result<String> {
        let text = self.name.as_ref().and_then(|name| builtin::text(name.to_str()?));
        let plan = match (text, &self.name) {
            (Some(text), _) if !self.resolved && self.set.is_empty() => return Ok(text.to_owned()),
            (None, Some(path)) if import::is_job_file(path) => {
                let (variables, settings) = (pairs(&self.var)?, pairs(&self.set)?);
                let job = import::load_job_with(path, &variables, &settings, ssdlab_device::system().memory)?;
                job.notices.iter().for_each(|text| notice(text));
                job.plan
            }
            _ => plan::load(&Selection { set: self.set.clone(), ..Selection::of(self.name.clone()) })?,
        };
        Ok(plan::to_toml(&plan))
    }
}

pub(crate) fn pairs(texts: &[String]) -> Result<Vec<(String, String)>> {
    let pair = |text: &String| match text.split_once('=') {
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => Err(Error::input(format!("`{text}` has no value")).fix("write it as NAME=VALUE")),
    };
    texts.iter().map(pair).collect()
}

impl Plans {
    /// Loads each of them.
    ///
    /// # Errors
    /// Only if one is faulty, which ssdlab's own tests rule out.
    pub fn list() -> Result<Self> {
        let mut plans = Self { suites: Vec::new(), tests: Vec::new() };
        for name in builtin::names() {
            let plan = plan::load(&Selection::of(Some(name.into())))?;
            let mut listed = BuiltIn { name: plan.name, title: plan.title, tests: Vec::new(), needs: None };
            match &plan.tests[..] {
                [only] if only.name == listed.name => {
                    listed.needs = match only.needs {
                        Needs::Anything => None,
                        Needs::WholeDrive => Some("a whole drive"),
                        Needs::PowerMeter => Some("a power meter"),
                    };
                    plans.tests.push(listed);
                }
                tests => {
                    listed.tests = tests.iter().map(|test| test.name.clone()).collect();
                    plans.suites.push(listed);
                }
            }
        }
        Ok(plans)
    }
}

impl ToText for Plans {
    fn styled(&self) -> String {
        let mut page = Page::default();
        page.line(&[(STRONG, "Suites")]);
        for suite in &self.suites {
            let default = if suite.name == "quick" { " (the default)" } else { "" };
            page.paragraph("  ", Style::new(), &format!("{}: {}{default}", suite.name, suite.title));
            page.paragraph("    ", FAINT, &suite.tests.join(", "));
        }
        page.blank();
        page.line(&[(STRONG, "Tests")]);
        let row = |plan: &BuiltIn| {
            let needs = plan.needs.map(|what| format!("needs {what}")).unwrap_or_default();
            Row::named(&plan.name, [Cell::text(&plan.title), Cell::text(needs).emphasis(Emphasis::Faint)])
        };
        page.table(&Table::of_rows(self.tests.iter().map(row)));
        page.blank();
        page.line(&[(STRONG, "Analyses, and the roles that a plan's steps can play in them")]);
        for analysis in plan::ANALYSES {
            page.paragraph("  ", Style::new(), &format!("{}: {}", analysis.name, analysis.finds));
            let roles: Vec<String> = analysis.roles.iter().map(describe_role).collect();
            page.paragraph("    ", FAINT, &roles.join(", "));
        }
        page.blank();
        page.paragraph(
            "",
            FAINT,
            "`ssdlab review TARGET --plan NAME` runs one, and `ssdlab plans NAME` prints it.",
        );
        page.finish()
    }
}

fn describe_role(role: &plan::Role) -> String {
    let at: String = role.at.iter().map(|name| format!(" by {name}")).collect();
    format!("{} ({}{at}{})", role.name, role.does.describe(), if role.is_required { "; needed" } else { "" })
}
