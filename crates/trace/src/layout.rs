//! Where a trace's requests land on a target of another size and sector size.

use ssdlab_model::request::Op;
use ssdlab_model::units::Bytes;

use super::Record;

const DEVICE_ALIGNMENT: u64 = 1 << 20;

/// How far each of a trace's devices reaches.
#[derive(Debug, Clone, Default)]
pub struct Layout {
    ends: Vec<u64>,
}

impl Layout {
    #[inline]
    pub(super) fn add(&mut self, record: &Record) {
        let device = record.device as usize;
        if device >= self.ends.len() {
            self.ends.resize(device + 1, 0);
        }
        self.ends[device] = self.ends[device].max(record.offset + record.length);
    }

    pub fn devices(&self) -> usize {
        self.ends.len()
    }

    /// Where each device starts when they are laid end to end.
    fn starts(&self) -> Vec<u64> {
        let mut next = 0u64;
        let start_of = |end: &u64| {
            let after = next.saturating_add(end.next_multiple_of(DEVICE_ALIGNMENT));
            std::mem::replace(&mut next, after)
        };
        self.ends.iter().map(start_of).collect()
    }

    /// Moves each request to where it lies when the devices are one.
    pub(super) fn as_one_device(&self) -> impl Fn(&Record) -> Record + use<> {
        let starts = self.starts();
        move |record| {
            let start = if record.op == Op::Flush { 0 } else { starts[record.device as usize] };
            Record { device: 0, offset: start.saturating_add(record.offset), ..*record }
        }
    }

    /// The size of a target on which nothing wraps.
    pub fn extent(&self) -> Bytes {
        Bytes(self.starts().last().zip(self.ends.last()).map_or(0, |(start, end)| start.saturating_add(*end)))
    }

    /// `sector` is a power of two, and `span` at least one sector.
    pub fn onto(&self, span: Bytes, sector: Bytes) -> Mapping {
        let span = span.round_down(sector).0.max(sector.0);
        Mapping { starts: self.starts().iter().map(|start| start % span).collect(), span, mask: sector.0 - 1 }
    }
}

/// The rule: devices lie end to end; an offset wraps at the span and rounds down to a sector; a length
/// rounds up to sectors and is cut to the span; a request that would cross the end is moved back to end there.
#[derive(Debug, Clone)]
pub struct Mapping {
    starts: Vec<u64>,
    span: u64,
    mask: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Placed {
    pub offset: u64,
    pub length: u64,
}

impl Mapping {
    #[inline]
    pub fn place(&self, record: &Record) -> Placed {
        if record.op == Op::Flush {
            return Placed { offset: 0, length: 0 };
        }
        let offset = self.starts[record.device as usize] + record.offset;
        let offset = if offset < self.span { offset } else { offset % self.span };
        let length = ((record.length + self.mask) & !self.mask).min(self.span);
        Placed { offset: (offset & !self.mask).min(self.span - length), length }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use ssdlab_model::units::Nanos;

    use super::*;

    fn read(device: u32, offset: u64, length: u64) -> Record {
        Record { at: Nanos::ZERO, op: Op::Read, durable: false, device, offset, length, service: None }
    }

    #[test]
    fn devices_lie_end_to_end_and_wrap() {
        let records = [read(0, 4096, 512), read(1, 5000, 100), read(1, (3 << 20) + 8192, 4096)];
        let mut layout = Layout::default();
        records.iter().for_each(|record| layout.add(record));
        let mapping = layout.onto(Bytes::mib(4), Bytes::kib(4));
        assert_eq!(records.map(|record| mapping.place(&record).offset), [4096, (1 << 20) + 4096, 8192]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_request_lands_aligned_inside_the_span(
            offset in 0u64..1 << 59, length in 1u64..1 << 33, span in 4096u64..1 << 34, shift in 9u32..13,
        ) {
            let mut layout = Layout::default();
            layout.add(&read(0, offset, length));
            let placed = layout.onto(Bytes(span), Bytes(1 << shift)).place(&read(0, offset, length));
            prop_assert!(placed.length > 0 && placed.offset + placed.length <= span);
            prop_assert_eq!((placed.offset | placed.length) % (1 << shift), 0);
        }
    }
}
