//! `ssdlab completions` and `ssdlab man`, both made from the definition that `--help` prints.

use std::path::PathBuf;

use clap_complete::Shell;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::output::{Kind, holds};
use ssdlab_model::text::printable;

use super::{definition, output};
use crate::destination::{Destination, Terms, check_folder};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ssdlab completions bash > ~/.local/share/bash-completion/completions/ssdlab
  ssdlab completions fish > ~/.config/fish/completions/ssdlab.fish")]
pub(super) struct CompletionsArgs {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab man --out ~/.local/share/man/man1")]
pub(super) struct ManArgs {
    /// Write a page for every command into this folder, rather than print the first
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files there that ssdlab did not write
    #[arg(long, requires = "out")]
    force: bool,
}

const MAN_PAGE: Kind = Kind {
    name: "a man page that ssdlab wrote",
    is_text: true,
    is_own: |head, _| holds(head, "\n.TH ssdlab") && holds(head, " \"ssdlab "),
};

pub(super) fn completions(args: CompletionsArgs) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut definition(), "ssdlab", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}

pub(super) fn man(args: ManArgs) -> Result<()> {
    let mut ssdlab = definition().disable_help_subcommand(true);
    ssdlab.build();
    let Some(folder) = args.out else {
        return output::print(&page(&ssdlab)?.1);
    };
    check_folder(&folder)?;
    let (mut commands, mut pages) = (vec![&ssdlab], Vec::new());
    while let Some(command) = commands.pop() {
        let (name, roff) = page(command)?;
        let terms = Terms { force: args.force, ..Terms::default() };
        pages.push((Destination::claim(&folder.join(name), MAN_PAGE, terms)?, roff));
        commands.extend(command.get_subcommands());
    }
    pages.into_iter().try_for_each(|(place, roff)| place.write(roff.as_bytes()))?;
    output::print(&printable(&format!("Wrote the man pages in {}", folder.display())))
}

/// The file name and the content.
fn page(command: &clap::Command) -> Result<(String, String)> {
    let page = clap_mangen::Man::new(command.clone()).source(concat!("ssdlab ", env!("CARGO_PKG_VERSION")));
    let mut roff = Vec::new();
    page.render(&mut roff).map_err(Error::failed)?;
    // The examples are laid out in columns, which filling would destroy.
    let roff = String::from_utf8_lossy(&roff).replace(".SH EXTRA\n", ".SH NOTES\n.nf\n");
    Ok((page.get_filename(), roff))
}
