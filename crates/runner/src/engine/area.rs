//! Draws a stream's requests within one stretch of the target.

use std::ops::Range;

use rand::Rng;
use ssdlab_model::plan::{Access, Distribution, Stream};
use ssdlab_model::units::{Bytes, Nanos};

use super::Planned;
use super::offsets::{Picker, Random};

struct Choice {
    /// Chosen when a random word is at most this and above the previous choice's.
    threshold: u64,
    access: Access,
    picker: Picker,
}

/// Lets random requests of several sizes reach every byte once, as verification needs. The span is cut into tiles of the
/// largest size. Those come in a random order, and the last request of each is shortened to fit, as by fio's random map.
struct Tiles {
    size: u64,
    order: Picker,
    /// What is left of the current one.
    rest: Range<u64>,
}

impl Tiles {
    fn of(stream: &Stream, span: u64, random: &mut Random) -> Option<Self> {
        let is_mixed = stream.mix.windows(2).any(|pair| pair[0].size != pair[1].size);
        let is_wanted = stream.verify.is_some()
            && stream.distribution == Distribution::Permutation
            && stream.mix.iter().all(|access| access.random);
        let size = stream.mix.iter().map(|access| access.size).max().filter(|_| is_mixed && is_wanted)?;
        let order = Picker::new(&stream.distribution, span.div_ceil(size.0), size, random);
        Some(Self { size: size.0, order, rest: 0..0 })
    }

    #[cold]
    fn take(&mut self, length: u64, span: u64, random: &mut Random) -> (u64, u64) {
        if self.rest.is_empty() {
            let start = self.order.pick(random) * self.size;
            self.rest = start..span.min(start + self.size);
        }
        let (start, length) = (self.rest.start, length.min(self.rest.end - self.rest.start));
        self.rest.start += length;
        (start, length)
    }
}

pub(super) struct Area {
    choices: Vec<Choice>,
    tiles: Option<Box<Tiles>>,
    /// Reads and writes of the same blocks take them from one permutation, that of the first choice.
    shares_permutation: bool,
    start: u64,
    span: u64,
    /// Where the next sequential request starts within the span, by kind of request.
    cursors: [u64; 4],
    cursor_per_op: bool,
    /// A pass of one size ends with a shorter request rather than leave the end of its span out.
    covers_tail: bool,
}

impl Area {
    /// `region` has room for the stream's largest request.
    pub fn new(stream: &Stream, region: Range<u64>, random: &mut Random) -> Self {
        let span = region.end - region.start;
        let blocks = |access: &Access| (access.size, access.align);
        Self {
            shares_permutation: stream.distribution == Distribution::Permutation
                && stream.mix.windows(2).all(|pair| blocks(&pair[0]) == blocks(&pair[1])),
            choices: choices(stream, span, random),
            tiles: Tiles::of(stream, span, random).map(Box::new),
            start: region.start,
            span,
            cursors: [0; 4],
            cursor_per_op: stream.cursor_per_op,
            covers_tail: stream.mix.len() == 1 && stream.limit.bytes.is_some(),
        }
    }

    pub fn span(&self) -> u64 {
        self.span
    }

    pub fn region(&self) -> Range<u64> {
        self.start..self.start + self.span
    }

    pub fn rewind(&mut self) {
        self.cursors = [0; 4];
    }

    #[inline(always)]
    pub fn draw(&mut self, generator: &mut Random, due: Option<Nanos>) -> Planned {
        let (access, picker) = match &mut self.choices[..] {
            [only] => (only.access, &mut only.picker),
            many => {
                let word = generator.next_u64();
                let index = many.partition_point(|choice| choice.threshold < word);
                if let Some(tiles) = &mut self.tiles {
                    let Access { op, size, .. } = many[index].access;
                    let (start, length) = tiles.take(size.0, self.span, generator);
                    return Planned { op, offset: self.start + start, length, due };
                }
                (many[index].access, &mut many[if self.shares_permutation { 0 } else { index }].picker)
            }
        };
        let Access { op, size: Bytes(mut length), align, random, .. } = access;
        let cursor = &mut self.cursors[if self.cursor_per_op { op as usize } else { 0 }];
        if random {
            *cursor = picker.pick(generator) * align.0;
        } else if *cursor + length > self.span {
            if self.covers_tail && *cursor < self.span { length = self.span - *cursor } else { *cursor = 0 }
        }
        let offset = self.start + *cursor;
        *cursor += length;
        Planned { op, offset, length, due }
    }
}

fn choices(stream: &Stream, span: u64, random: &mut Random) -> Vec<Choice> {
    let all_weights: f64 = stream.mix.iter().map(|access| access.weight).sum();
    let mut weights = 0.0;
    let choice = |access: &Access| {
        weights += access.weight;
        let places = (span - access.size.0) / access.align.0 + 1;
        Choice {
            threshold: (weights / all_weights * u64::MAX as f64) as u64,
            access: *access,
            picker: Picker::new(&stream.distribution, places, access.align, random),
        }
    };
    let mut choices: Vec<Choice> = stream.mix.iter().map(choice).collect();
    if let Some(last) = choices.last_mut() {
        last.threshold = u64::MAX;
    }
    choices
}
