//! `ssdlab plans`.

use super::Session;
use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _session: &Session) -> Result<()> {
    Err(Error::input("this command is not available"))
}
