//! Every command, flag, alias, value and default; and the man pages and completions that are made of them.

use std::collections::BTreeSet;
use std::fs;

use clap::{Arg, ArgAction, Command};

use super::snapshot::assert_kept;
use crate::support::{Expect, scratch, ssdlab};

/// Each command with the words that call it.
fn commands() -> Vec<(String, Command)> {
    let mut ssdlab = ssdlab::cli::definition().disable_help_subcommand(true);
    ssdlab.build();
    let mut all = vec![("ssdlab".to_owned(), ssdlab)];
    let mut next = 0;
    while let Some((words, command)) = all.get(next).cloned() {
        all.extend(
            command.get_subcommands().map(|inner| (format!("{words} {}", inner.get_name()), inner.clone())),
        );
        next += 1;
    }
    all
}

/// Each fact is a freedom of the user's, so that to gain one is an addition and to lose one a break.
fn facts(argument: &Arg) -> Vec<String> {
    let name = match argument.get_long() {
        Some(long) => format!("--{long}"),
        None => format!("<argument {}>", argument.get_index().unwrap()),
    };
    let takes_value = argument.get_action().takes_values();
    let mut facts = vec![if takes_value { "takes a value" } else { "is a switch" }.to_owned()];
    facts.extend(argument.get_short().map(|short| format!("is also -{short}")));
    facts.extend(argument.get_all_aliases().into_iter().flatten().map(|alias| format!("is also --{alias}")));
    if takes_value {
        facts.extend((!argument.is_required_set()).then(|| "is optional".to_owned()));
        facts.extend(matches!(argument.get_action(), ArgAction::Append).then(|| "repeats".to_owned()));
        facts.extend(argument.get_value_delimiter().map(|mark| format!("splits at `{mark}`")));
        facts.extend(
            argument.get_default_values().iter().map(|value| format!("defaults to {}", value.display())),
        );
        for value in argument.get_possible_values() {
            facts.extend(value.get_name_and_aliases().map(|value| format!("may be {value}")));
        }
    }
    facts.into_iter().map(|fact| format!("{name} {fact}")).collect()
}

#[test]
fn commands_and_flags_are_kept() {
    let mut found = BTreeSet::new();
    for (words, command) in commands() {
        let arguments = || command.get_arguments().filter(|argument| argument.get_id() != "help");
        found.extend(arguments().flat_map(facts).map(|fact| format!("{words} {fact}")));
        found.extend(command.get_all_aliases().map(|alias| format!("{words} is also {alias}")));
        // A new requirement changes this line, and so counts as a break.
        let flags = arguments().filter(|argument| argument.is_required_set()).count();
        let groups = command.get_groups().filter(|group| group.is_required_set()).count();
        found.insert(format!("{words} requires {} of its arguments", flags + groups));
    }
    assert_kept("commands", &found);
}

#[test]
fn every_command_has_a_man_page_with_its_flags() {
    let folder = scratch();
    ssdlab("man --out").arg(folder.path()).succeeds();
    for (words, command) in commands() {
        let page = fs::read_to_string(folder.path().join(words.replace(' ', "-") + ".1")).unwrap();
        let shown = command.get_arguments().filter(|argument| !argument.is_hide_set());
        for flag in shown.filter_map(Arg::get_long) {
            assert!(page.contains(&format!("--{flag}").replace('-', r"\-")), "{words} --{flag}");
        }
    }
    assert_eq!(ssdlab("man").succeeds(), fs::read_to_string(folder.path().join("ssdlab.1")).unwrap());
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = ssdlab("completions").arg(shell).succeeds();
        assert!(
            ["review", "dry-run", "replay", "timing"].iter().all(|word| script.contains(word)),
            "{shell}"
        );
    }
}
