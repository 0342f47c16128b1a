//! `ssdlab plans`.

use std::path::PathBuf;

use anstyle::Style;
use ssdlab_formats::import;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{self, Needs, Plan, Selection, builtin};
use ssdlab_model::text::printable;
use ssdlab_report::style::{FAINT, STRONG};
use ssdlab_report::terminal::Page;

use super::{Session, output};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ssdlab plans                            list the built-in suites and tests
  ssdlab plans queue-depth > mine.toml    start a plan of your own from one
  ssdlab plans mine.toml                  check a plan, and print every step that it runs
  ssdlab plans job.fio                    print a fio or Iometer job as a plan")]
pub(super) struct Args {
    /// A built-in suite or test, a plan file, or a fio or Iometer job file
    name: Option<PathBuf>,
    /// Print a built-in plan with its parameters substituted and its loops unrolled
    #[arg(long, requires = "name")]
    resolved: bool,
    /// Change a parameter first; implies --resolved
    #[arg(long, value_name = "TEST.KEY=VALUE", requires = "name")]
    set: Vec<String>,
    /// Give a value to a variable of a job file
    #[arg(long, value_name = "NAME=VALUE", requires = "name", value_parser = parse_variable)]
    var: Vec<(String, String)>,
}

fn parse_variable(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("write it as NAME=VALUE")
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    let Some(name) = args.name else { return output::print(&list()?) };
    let plan = match name.to_str().and_then(builtin::text) {
        Some(text) if !args.resolved && args.set.is_empty() => return output::print(text),
        None if import::is_job_file(&name) => {
            let set = args.set.iter().map(|typed| {
                parse_variable(typed)
                    .map_err(|fix| Error::input(format!("--set {typed} gives no value")).fix(fix))
            });
            let job = import::load_job_with(
                &name,
                &args.var,
                &set.collect::<Result<Vec<_>>>()?,
                ssdlab_device::system().memory,
            )?;
            job.notices.iter().for_each(|notice| output::note(notice));
            job.plan
        }
        _ => plan::load(&Selection { set: args.set, ..Selection::of(Some(name)) })?,
    };
    output::print(&printable(&plan::to_toml(&plan)))
}

fn list() -> Result<String> {
    let load = |name: &str| plan::load(&Selection { plan: Some(name.to_owned()), ..Selection::default() });
    let plans = builtin::names().map(load).collect::<Result<Vec<Plan>>>()?;
    let (tests, suites): (Vec<&Plan>, Vec<&Plan>) =
        plans.iter().partition(|plan| matches!(&plan.tests[..], [only] if only.name == plan.name));
    let mut page = Page::default();
    page.line(&[(STRONG, "Suites")]);
    for suite in suites {
        let tests: Vec<&str> = suite.tests.iter().map(|test| test.name.as_str()).collect();
        let default = if suite.name == "quick" { " (the default)" } else { "" };
        page.paragraph("  ", Style::new(), &format!("{}: {}{default}", suite.name, suite.title));
        page.paragraph("    ", FAINT, &tests.join(", "));
    }
    page.blank();
    page.line(&[(STRONG, "Tests")]);
    let row = |plan: &Plan| {
        let needs = match plan.tests[0].needs {
            Needs::Anything => "",
            Needs::WholeDrive => "needs a whole drive",
            Needs::PowerMeter => "needs a power meter",
        };
        vec![(Style::new(), plan.name.clone()), (Style::new(), plan.title.clone()), (FAINT, needs.to_owned())]
    };
    page.columns(&tests.into_iter().map(row).collect::<Vec<_>>(), |_| false);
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
    Ok(page.finish())
}

fn describe_role(role: &plan::Role) -> String {
    let at: String = role.at.iter().map(|name| format!(" by {name}")).collect();
    format!("{} ({}{at}{})", role.name, role.does.describe(), if role.is_required { "; needed" } else { "" })
}
