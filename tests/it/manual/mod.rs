//! The README and the manual tell the truth: their commands parse and run, their TOML loads, their links lead somewhere.
//!
//! Every `ssdlab` line of a block fenced as `sh`, `console`, `powershell` or nothing is parsed. It is also run, with
//! [stand-ins](stage), unless the fence says `no-run`, as in `sh no-run`.

#[cfg(unix)]
mod article;
mod pages;
mod stage;

use std::fs;
use std::time::Instant;

use clap::error::ErrorKind;

use pages::{Line, Page, command_lines};
use stage::Stage;

use crate::support::{Expect, fixture, scratch, ssdlab};

fn parse(line: &Line) -> Result<clap::ArgMatches, clap::Error> {
    ssdlab::cli::definition().try_get_matches_from(&line.words)
}

#[test]
fn every_command_in_a_block_parses_and_runs_on_stand_ins() {
    let (mut parsed, mut ran) = (0, 0);
    for page in Page::written() {
        let stage = Stage::new();
        for block in page.blocks().filter(|block| block.is_shell()) {
            for line in command_lines(block.text) {
                let began = Instant::now();
                let was_run = match parse(&line) {
                    Ok(matches) => {
                        !block.info.contains("no-run") && stage.perform(&page.name, &line, &matches)
                    }
                    Err(help) if !help.use_stderr() => true,
                    Err(error) => panic!("{}: {:?}\n{error}", page.name, line.words),
                };
                let outcome = if was_run { "ran" } else { "checked" };
                println!("{outcome:<8}{:5.1} s  {}", began.elapsed().as_secs_f64(), line.words.join(" "));
                (parsed, ran) = (parsed + 1, ran + usize::from(was_run));
            }
        }
    }
    println!("{ran} of {parsed} commands ran");
    assert!(parsed >= 30 && ran * 3 >= parsed * 2, "only {ran} of {parsed} commands ran");
}

/// These may be cut short, or hold placeholders.
#[test]
fn commands_in_sentences_and_in_help_use_flags_that_exist() {
    let pages = Page::written();
    let in_sentences = pages.iter().flat_map(|page| page.code_spans().map(|span| (page.name.clone(), span)));
    let mut texts: Vec<(String, String)> = in_sentences.collect();
    let mut commands = vec![ssdlab::cli::definition()];
    while let Some(command) = commands.pop() {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        // Two spaces set an example apart from what is said of it.
        let examples = help.lines().filter_map(|line| line.trim().split("  ").next());
        texts.extend(examples.map(|example| (format!("{} --help", command.get_name()), example.to_owned())));
        commands.extend(command.get_subcommands().cloned());
    }
    let mut checked = 0;
    for (place, text) in texts {
        for line in command_lines(&text) {
            checked += 1;
            let Err(error) = parse(&line) else { continue };
            let is_placeholder = line
                .words
                .get(1)
                .is_some_and(|word| word.starts_with(|c: char| c.is_uppercase() || c == '.'));
            let is_unknown =
                matches!(error.kind(), ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand);
            assert!(is_placeholder || !is_unknown, "{place}: {text}\n{error}");
        }
    }
    assert!(checked >= 10);
}

#[test]
fn every_toml_example_loads() {
    let mut loaded = 0;
    for page in Page::all() {
        for block in page.blocks().filter(|block| block.info == "toml") {
            let table: toml::Table =
                block.text.parse().unwrap_or_else(|cause| panic!("{}: {cause}", page.name));
            let has = |key| table.contains_key(key);
            let mut command = match () {
                () if has("ssdlab_specs") => {
                    let mut report = ssdlab("report --specs example.toml --out page.html");
                    report.arg(fixture("version-1/device"));
                    report
                }
                () if has("ssdlab_style") => {
                    let mut export = ssdlab("export --format svg --style example.toml --out charts");
                    export.arg(fixture("version-1/simulated"));
                    export
                }
                () if has("ssdlab_limits") => {
                    ssdlab("review . --plan full --size 1GiB --limits example.toml --dry-run")
                }
                // Without a version it is a part of a file.
                () if !has("version") => continue,
                () if has("steps") || has("tests") => ssdlab("plans example.toml"),
                () if has("sizes") => ssdlab("trace synth example.toml --out example.ssdtrace"),
                () => ssdlab("review sim:example.toml --dry-run"),
            };
            let folder = scratch();
            fs::write(folder.path().join("example.toml"), block.text).unwrap();
            command.current_dir(&folder).env("EXAMPLE_OF", &page.name).succeeds();
            loaded += 1;
        }
    }
    assert!(loaded >= 5);
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let mut dead = Vec::new();
    for page in Page::all() {
        for link in page.links().filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((&link, ""));
            let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            if !path.exists() || !heading.is_empty() && !Page::read(path).has_anchor(heading) {
                dead.push(format!("{}: {link}", page.name));
            }
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
}
