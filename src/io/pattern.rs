//! Makes write data at memory speed, with vector code chosen at run time.

#![allow(unsafe_code)]

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::request::Data;

const LANES: usize = 8;
const STEP: usize = LANES * 8;

/// Drives and filesystems compress in units of this size, so each one gets its share of zeros.
const COMPRESSION_UNIT: usize = 4096;

/// Eight xoshiro256+ generators side by side, so that the compiler can keep each word in one vector.
type State = [[u64; LANES]; 4];

/// An endless stream of bytes that depends only on its seed, whichever instructions make it.
pub(crate) struct Pattern {
    state: State,
    instructions: Instructions,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Instructions {
    /// The best is last.
    fn available() -> Vec<Self> {
        let all = [
            (Self::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Self::Avx2, is_x86_feature_detected!("avx2")),
            // CPUs from before VBMI2 lower their clock for 512-bit code, which would slow the I/O too.
            #[cfg(target_arch = "x86_64")]
            (Self::Avx512, is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vbmi2")),
        ];
        all.into_iter().filter_map(|(instructions, present)| present.then_some(instructions)).collect()
    }
}

impl Pattern {
    pub fn new(seed: u64) -> Self {
        let instructions = Instructions::available().pop().unwrap_or(Instructions::Portable);
        let mut pattern = Self { state: State::default(), instructions };
        pattern.reseed(seed);
        pattern
    }

    pub fn reseed(&mut self, seed: u64) {
        let mut seeder = SplitMix64::seed_from_u64(seed);
        self.state.as_flattened_mut().fill_with(|| seeder.next_u64());
    }

    pub fn fill(&mut self, buffer: &mut [u8], data: Data) {
        match usize::from(data.compressible_percent()) {
            0 => self.fill_random(buffer),
            percent => {
                for unit in buffer.chunks_mut(COMPRESSION_UNIT) {
                    let (random, zeros) =
                        unit.split_at_mut(unit.len() * 100usize.saturating_sub(percent) / 100);
                    self.fill_random(random);
                    zeros.fill(0);
                }
            }
        }
    }

    fn fill_random(&mut self, buffer: &mut [u8]) {
        match self.instructions {
            Instructions::Portable => generate(&mut self.state, buffer),
            // SAFETY: `Instructions::available` found AVX2 on this CPU.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { generate_avx2(&mut self.state, buffer) },
            // SAFETY: `Instructions::available` found AVX-512F on this CPU.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { generate_avx512(&mut self.state, buffer) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn generate_avx2(state: &mut State, buffer: &mut [u8]) {
    generate(state, buffer);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
fn generate_avx512(state: &mut State, buffer: &mut [u8]) {
    generate(state, buffer);
}

#[inline(always)]
fn generate(state: &mut State, buffer: &mut [u8]) {
    let mut local = *state;
    let (steps, rest) = buffer.as_chunks_mut::<STEP>();
    for out in steps {
        step(&mut local, out);
    }
    if !rest.is_empty() {
        let mut last = [0; STEP];
        step(&mut local, &mut last);
        rest.copy_from_slice(&last[..rest.len()]);
    }
    *state = local;
}

#[inline(always)]
fn step([a, b, c, d]: &mut State, out: &mut [u8; STEP]) {
    for (lane, word) in out.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        *word = a[lane].wrapping_add(d[lane]).to_le_bytes();
        let shifted = b[lane] << 17;
        c[lane] ^= a[lane];
        d[lane] ^= b[lane];
        b[lane] ^= c[lane];
        a[lane] ^= d[lane];
        c[lane] ^= shifted;
        d[lane] = d[lane].rotate_left(45);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::DeflateEncoder;
    use rand_xoshiro::Xoshiro256Plus;

    use super::*;

    #[test]
    fn every_instruction_set_gives_the_reference_generators_bytes() {
        for instructions in Instructions::available() {
            let mut pattern = Pattern { instructions, ..Pattern::new(7) };
            let lane: Vec<u8> = pattern.state.iter().flat_map(|word| word[3].to_le_bytes()).collect();
            let mut reference = Xoshiro256Plus::from_seed(lane.try_into().unwrap());
            let mut bytes = vec![0; 4096];
            pattern.fill(&mut bytes, Data::Random);
            for step in bytes.chunks(STEP) {
                assert_eq!(step[24..32], reference.next_u64().to_le_bytes(), "{instructions:?}");
            }
        }
    }

    #[test]
    fn each_block_compresses_by_the_percentage_asked() {
        for percent in [0, 20, 50, 80, 100] {
            let mut bytes = vec![1; 16 * 4096];
            Pattern::new(1).fill(&mut bytes, Data::Compressible(percent));
            for block in bytes.chunks(4096) {
                let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
                encoder.write_all(block).unwrap();
                let saved = 100.0 - encoder.finish().unwrap().len() as f64 / 40.96;
                assert!((saved - f64::from(percent)).abs() < 5.0, "{percent}% compressed by {saved}%");
            }
        }
    }
}
