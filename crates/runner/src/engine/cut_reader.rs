//! Reads the blocks of a power-cut test back, and holds each against what the drive had promised.

use ssdlab_model::error::Result;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Cut, CutCheck, CutLayout, WriteOrder};
use ssdlab_model::units::Nanos;

use super::stamp::{self, Found, SECTOR, Stamp};
use super::{Job, Next, Planned, Source};

const BLOCK: u64 = CutLayout::BLOCK.0;
const REQUEST: u64 = 1 << 20;
const DEPTH: u32 = 8;

pub struct CutReader {
    cut: Cut,
    order: WriteOrder,
    stamp: Stamp,
    position: u64,
    /// The blocks of a request that failed, which are tried one by one.
    retries: Vec<u64>,
    /// Eight bytes for each, which is all that grows with the test.
    lost: Vec<u64>,
    /// The highest generation of which a whole block is there.
    newest: u64,
    unreadable: u64,
    is_overwritten: bool,
    check: CutCheck,
}

/// What has become of a block.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    /// With the oldest generation that lies there, or 0 for none.
    Lost(u64),
    Torn(u64),
    Corrupt,
}

impl CutReader {
    pub fn new(cut: Cut) -> Self {
        Self {
            order: cut.layout.order(),
            stamp: Stamp::new(cut.layout.key, SECTOR),
            position: cut.layout.start,
            retries: Vec::new(),
            lost: Vec::new(),
            newest: 0,
            unreadable: 0,
            is_overwritten: false,
            check: CutCheck::default(),
            cut,
        }
    }

    pub fn job(self) -> Job<Self> {
        Job { longest_read: REQUEST, ..Job::new(self, DEPTH, 0) }
    }

    /// In place of reading, where the file that held the blocks is gone.
    pub fn find_nothing(mut self) -> CutCheck {
        let CutLayout { start, .. } = self.cut.layout;
        (start..self.cut.layout.end()).step_by(BLOCK as usize).for_each(|at| self.count(at, Fate::Lost(0)));
        CutCheck { is_file_gone: true, ..self.into_check() }
    }

    /// Such a drive is dead or away, and has not been checked.
    pub fn could_read_nothing(&self) -> bool {
        self.unreadable == self.cut.layout.blocks
    }

    /// Whether a later power-cut test has written here, so that what is missing says nothing of the drive.
    pub fn is_overwritten(&self) -> bool {
        self.is_overwritten
    }

    pub fn into_check(self) -> CutCheck {
        let (layout, mut check) = (self.cut.layout, self.check);
        assert_eq!(check.checked + check.at_rest, layout.blocks, "every block is judged once");
        for write in self.lost {
            let next_batch = (write / layout.promise.batch() + 1) * layout.promise.batch();
            check.out_of_order += u64::from(self.newest >= layout.generation(Some(next_batch)));
        }
        check
    }

    fn promised_at(&self, offset: u64) -> Option<u64> {
        self.order.last_write_at(offset, self.cut.acknowledged().writes)
    }

    /// A sector of a later write is as good as the promised one: the record may lag, and no drive promises that a
    /// write which was under way arrives whole.
    fn judge(&mut self, offset: u64, block: &[u8]) -> Fate {
        let promised = self.cut.layout.generation(self.promised_at(offset));
        let (mut current, mut foreign, mut oldest) = (0, 0, u64::MAX);
        for (offset, sector) in (offset..).step_by(SECTOR).zip(block.chunks(SECTOR)) {
            match self.stamp.read(offset, promised, sector) {
                Found::Ours { generation } => {
                    (current, oldest) =
                        (current + usize::from(generation >= promised), oldest.min(generation));
                }
                Found::Blank => oldest = 0,
                Found::Foreign => (foreign, oldest) = (foreign + 1, 0),
                Found::Bad(_) => return Fate::Corrupt,
            }
        }
        let sectors = block.len() / SECTOR;
        self.is_overwritten |= foreign > 0
            && stamp::key_of(offset, block)
                .is_some_and(|key| (self.cut.layout.key..CutLayout::KEYS).contains(&key));
        if current == sectors {
            self.newest = self.newest.max(oldest);
        }
        match (current, foreign) {
            _ if current == sectors => Fate::Kept,
            // A block that is foreign throughout is what the drive held before the test.
            (_, 1..) if foreign < sectors => Fate::Corrupt,
            (0, _) => Fate::Lost(oldest),
            _ => Fate::Torn(oldest),
        }
    }

    fn count(&mut self, offset: u64, fate: Fate) {
        let (write, check) = (self.promised_at(offset), &mut self.check);
        let Some(write) = write else {
            check.at_rest += 1;
            check.corrupt += u64::from(fate != Fate::Kept);
            check.corrupt_at_rest += u64::from(fate != Fate::Kept);
            return;
        };
        check.checked += 1;
        check.corrupt += u64::from(fate == Fate::Corrupt);
        check.torn += u64::from(matches!(fate, Fate::Torn(_)));
        if let Fate::Lost(generation) | Fate::Torn(generation) = fate {
            let age = self.cut.age_of(self.order.first_after(write, self.cut.layout.write_of(generation)));
            check.lost_by_age[CutCheck::AGES.partition_point(|limit| *limit < age)] += 1;
            check.oldest_loss = check.oldest_loss.max(Some(age));
            check.lost += 1;
            self.lost.push(write);
        }
    }
}

impl Source for CutReader {
    const HANDLES_DATA: bool = true;

    fn next(&mut self, _now: Nanos, in_flight: u32, _tag: u32) -> Result<Next> {
        let (offset, length) = match (self.retries.pop(), self.cut.layout.end() - self.position) {
            (Some(offset), _) => (offset, BLOCK),
            (None, 0) if in_flight > 0 => return Ok(Next::AfterCompletion),
            (None, 0) => return Ok(Next::Finished),
            (None, left) => {
                let length = left.min(REQUEST);
                self.position += length;
                (self.position - length, length)
            }
        };
        Ok(Next::Issue(Planned { op: Op::Read, offset, length, due: None }))
    }

    fn survives_failure(&mut self, Planned { offset, length, .. }: Planned) -> bool {
        if length > BLOCK {
            self.retries.extend((offset..offset + length).step_by(BLOCK as usize));
        } else {
            self.unreadable += 1;
            self.count(offset, Fate::Corrupt);
        }
        true
    }

    fn inspect(&mut self, offset: u64, buffer: &[u8]) {
        for (offset, block) in (offset..).step_by(BLOCK as usize).zip(buffer.chunks(BLOCK as usize)) {
            let fate = self.judge(offset, block);
            self.count(offset, fate);
        }
    }
}
