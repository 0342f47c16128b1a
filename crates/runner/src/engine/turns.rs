//! Deals a stream's requests to its files, as fio's `get_next_file` does.

use std::collections::VecDeque;
use std::ops::Range;

use ssdlab_model::plan::{Distribution, Files, Stream};
use ssdlab_model::units::Nanos;

use super::Planned;
use super::area::Area;
use super::offsets::{Random, below};

struct File {
    area: Area,
    /// The bytes asked for in this pass, by kind of request.
    asked: [u64; 4],
}

/// When a pass over a file has ended, so that it takes no more turns until those over the others have too.
enum Ending {
    /// When the reads or the writes have reached its end.
    OfOneKind,
    /// When all requests together have covered it.
    OfAllKinds,
    Never,
}

pub(super) struct Turns {
    files: Vec<File>,
    ending: Ending,
    /// Those that take turns. The first has its turn now, and `left` requests of it.
    open: VecDeque<usize>,
    left: u32,
    unopened: Range<usize>,
    most_open: usize,
    turn: u32,
    at_random: bool,
}

impl Turns {
    /// `None` if no file has room for the stream's largest request.
    pub fn new(stream: &Stream, rule: &Files, whole: Range<u64>, random: &mut Random) -> Option<Self> {
        let largest = stream.mix.iter().map(|access| access.size.0).max()?;
        let span = whole.end - whole.start;
        let regions = match &rule.regions[..] {
            [] => equal_parts(
                span,
                rule.count.into(),
                stream.mix.iter().map(|access| access.size.0).min()?,
                largest,
            ),
            given => given.to_vec(),
        };
        let file = |region: Range<u64>| File {
            area: Area::new(stream, whole.start + region.start..whole.start + region.end, random),
            asked: [0; 4],
        };
        let fits =
            |region: &Range<u64>| region.end <= span && region.end.saturating_sub(region.start) >= largest;
        let files: Vec<File> = regions.into_iter().filter(fits).map(file).collect();
        let ending = match stream.distribution {
            _ if stream.is_sequential() => Ending::OfOneKind,
            // Against the clock, fio gives a file a new random map at once, and it keeps its turns.
            Distribution::Permutation if stream.limit.bytes.is_some() => Ending::OfAllKinds,
            _ => Ending::Never,
        };
        (!files.is_empty()).then(|| Self {
            most_open: files.len().min(rule.open.max(1) as usize),
            files,
            ending,
            open: VecDeque::new(),
            left: 0,
            unopened: 0..0,
            turn: rule.turn.max(1),
            at_random: rule.at_random,
        })
    }

    /// The bytes of one pass over all files.
    pub fn span(&self) -> u64 {
        self.files.iter().map(|file| file.area.span()).sum()
    }

    pub fn draw(&mut self, random: &mut Random, due: Option<Nanos>) -> Planned {
        if self.open.is_empty() {
            self.begin_pass();
        }
        if self.left == 0 {
            self.left = self.turn;
            if self.at_random {
                self.open.swap(0, below(self.open.len() as u64, random) as usize);
            }
        }
        let file = &mut self.files[self.open[0]];
        let planned = file.area.draw(random, due);
        file.asked[planned.op as usize] += planned.length;
        self.left -= 1;
        let covered = match self.ending {
            Ending::OfOneKind => file.asked[planned.op as usize],
            Ending::OfAllKinds => file.asked.iter().sum(),
            Ending::Never => 0,
        };
        if covered >= file.area.span() {
            self.open.pop_front();
            self.open.extend(self.unopened.next());
            self.left = 0;
        } else if self.left == 0 {
            self.open.rotate_left(1);
        }
        planned
    }

    fn begin_pass(&mut self) {
        for file in &mut self.files {
            file.area.rewind();
            file.asked = [0; 4];
        }
        self.open.extend(0..self.most_open);
        self.unopened = self.most_open..self.files.len();
    }
}

/// In whole blocks, of which the last part takes those left over. There are fewer parts if a request would not fit.
fn equal_parts(span: u64, count: u64, block: u64, largest: u64) -> Vec<Range<u64>> {
    let count = count.min(span / largest.next_multiple_of(block)).max(1);
    let length = span / count / block * block;
    (1..=count)
        .map(|number| (number - 1) * length..if number == count { span } else { number * length })
        .collect()
}
