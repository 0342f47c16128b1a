//! `ssdlab completions` and `ssdlab man`, both made from the definition that `--help` prints.

use std::path::Path;

use clap_complete::Shell;
use ssdlab_lab::{Error, Result, write_man_pages};
use ssdlab_model::text::printable;

use super::{definition, output};

pub(super) fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition(), "ssdlab", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}

pub(super) fn man(out: Option<&Path>, force: bool) -> Result<()> {
    let mut ssdlab = definition().disable_help_subcommand(true);
    ssdlab.build();
    let Some(folder) = out else {
        return output::print(&page(&ssdlab)?.1);
    };
    let (mut commands, mut pages) = (vec![&ssdlab], Vec::new());
    while let Some(command) = commands.pop() {
        pages.push(page(command)?);
        commands.extend(command.get_subcommands());
    }
    write_man_pages(folder, &pages, force)?;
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
