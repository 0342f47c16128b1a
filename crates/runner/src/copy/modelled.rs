//! A copy on a simulated drive, which has no filesystem: the requests that a simple one would send.

use ssdlab_model::error::Result;
use ssdlab_model::plan::{Tag, Timing};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{Activity, CopyFacts};
use ssdlab_trace::{Listed, Record, Spool};

use super::tree::{BLOCK, Tree};
use crate::replay::write_of;
use crate::{Conditions, Runner};

const WRITE_BACK: u64 = 512 << 10;
const READ_AHEAD: u64 = 128 << 10;

const NOTE: &str = "A simulated drive has no filesystem, so the copy is modelled: the files are written one after \
                    another in requests of up to 512 KiB, with 4 KiB for each folder and one flush at the end.";

fn pieces(start: u64, length: u64, piece: u64) -> impl Iterator<Item = Record> {
    (0..length).step_by(piece as usize).map(move |done| write_of(start + done, piece.min(length - done)))
}

impl Runner<'_> {
    pub(super) fn model_copy(
        &mut self,
        [write, read]: &[Tag; 2],
        tree: &Tree,
        mut facts: CopyFacts,
    ) -> Result<()> {
        facts.notes.push(NOTE.to_owned());
        let folders = tree.folders.len() as u64 * BLOCK;
        let place = |next: &mut u64, (_, size): &(_, u64)| {
            let length = size.next_multiple_of(BLOCK);
            *next += length;
            Some((*next - length, length))
        };
        let files: Vec<(u64, u64)> = tree.files.iter().scan(folders, place).collect();
        let contents = files.iter().flat_map(|(start, length)| pieces(*start, *length, WRITE_BACK));
        let flush = Record { op: Op::Flush, ..write_of(0, 0) };
        self.send(write, contents.chain(pieces(0, folders, BLOCK)).chain([flush]), &facts)?;
        if self.contents.gap(1, Some(Data::Random)).is_some() {
            self.contents.spoiled(0, Op::Write);
        }
        let (start, length) = files.iter().copied().max_by_key(|(_, length)| *length).unwrap_or_default();
        self.send(
            read,
            pieces(start, length, READ_AHEAD).map(|piece| Record { op: Op::Read, ..piece }),
            &facts,
        )
    }

    fn send(&mut self, tag: &Tag, requests: impl Iterator<Item = Record>, facts: &CopyFacts) -> Result<()> {
        let spool = Spool::of(&mut Listed::new("copy", requests), self.controls.cancel)?;
        let job = self.replay_job(&spool, Timing::Asap, self.target.info.capacity, Data::Random)?;
        self.drive(tag, Activity::Copy(facts.clone()), vec![job], Conditions::default(), |_, _| {}).map(drop)
    }
}
