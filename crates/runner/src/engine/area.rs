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

pub(super) struct Area {
    choices: Vec<Choice>,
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
