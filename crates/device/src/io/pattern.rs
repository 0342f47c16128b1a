//! Makes write data at memory speed, with vector code chosen at run time.

#![allow(unsafe_code)]

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;
use ssdlab_model::request::Data;

const LANES: usize = 8;
const STEP: usize = LANES * 8;

/// Drives and filesystems compress in units of this size, so each one gets its share of zeros.
const COMPRESSION_UNIT: usize = 4096;

/// Eight xoshiro256+ generators side by side, so that each word of their state is one vector.
type State = [[u64; LANES]; 4];

/// An endless stream of bytes that depends only on its seed, whichever instructions make it.
pub struct Pattern {
    state: State,
    instructions: Instructions,
    /// Stores pass the processor's caches by. That is faster for memory that has left them, which need not be fetched
    /// only to be overwritten, and slower for any other.
    pub streams: bool,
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
        let mut pattern = Self { state: State::default(), instructions, streams: false };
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
        let (steps, rest) = buffer.as_chunks_mut::<STEP>();
        self.generate(steps);
        if !rest.is_empty() {
            let mut last = [[0; STEP]];
            self.generate(&mut last);
            rest.copy_from_slice(&last[0][..rest.len()]);
        }
    }

    fn generate(&mut self, steps: &mut [[u8; STEP]]) {
        match self.instructions {
            Instructions::Portable => generate_portable(&mut self.state, steps),
            // SAFETY: `Instructions::available` found AVX2 on this CPU.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { x86::generate_avx2(&mut self.state, steps, self.streams) },
            // SAFETY: `Instructions::available` found AVX-512F on this CPU.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { x86::generate_avx512(&mut self.state, steps, self.streams) },
        }
    }
}

fn generate_portable(state: &mut State, steps: &mut [[u8; STEP]]) {
    let [mut a, mut b, mut c, mut d] = *state;
    for out in steps {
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
    *state = [a, b, c, d];
}

/// The portable step in intrinsics, because the compiler does not vectorise it.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{STEP, State};

    #[target_feature(enable = "avx2")]
    pub fn generate_avx2(state: &mut State, steps: &mut [[u8; STEP]], streams: bool) {
        let streams = streams && steps.as_ptr().addr().is_multiple_of(STEP);
        // SAFETY: two vectors and eight words are both 64 bytes, for which every bit pattern is valid.
        let [mut a, mut b, mut c, mut d] = unsafe { transmute::<State, [[__m256i; 2]; 4]>(*state) };
        for out in steps {
            let words = [_mm256_add_epi64(a[0], d[0]), _mm256_add_epi64(a[1], d[1])];
            let place = out.as_mut_ptr().cast::<__m256i>();
            // SAFETY: `out` is 64 writable bytes. If they are streamed they are aligned, and fenced below.
            unsafe {
                if streams {
                    _mm256_stream_si256(place, words[0]);
                    _mm256_stream_si256(place.add(1), words[1]);
                } else {
                    *out = transmute::<[__m256i; 2], [u8; STEP]>(words);
                }
            }
            for half in 0..2 {
                let (ca, db) = (_mm256_xor_si256(c[half], a[half]), _mm256_xor_si256(d[half], b[half]));
                c[half] = _mm256_xor_si256(ca, _mm256_slli_epi64::<17>(b[half]));
                b[half] = _mm256_xor_si256(b[half], ca);
                a[half] = _mm256_xor_si256(a[half], db);
                d[half] = _mm256_or_si256(_mm256_slli_epi64::<45>(db), _mm256_srli_epi64::<19>(db));
            }
        }
        if streams {
            _mm_sfence();
        }
        // SAFETY: as at the start.
        *state = unsafe { transmute::<[[__m256i; 2]; 4], State>([a, b, c, d]) };
    }

    #[target_feature(enable = "avx512f")]
    pub fn generate_avx512(state: &mut State, steps: &mut [[u8; STEP]], streams: bool) {
        let streams = streams && steps.as_ptr().addr().is_multiple_of(STEP);
        // SAFETY: a vector and eight words are both 64 bytes, for which every bit pattern is valid.
        let [mut a, mut b, mut c, mut d] = unsafe { transmute::<State, [__m512i; 4]>(*state) };
        for out in steps {
            let (place, words) = (out.as_mut_ptr().cast(), _mm512_add_epi64(a, d));
            // SAFETY: `out` is 64 writable bytes. If they are streamed they are aligned, and fenced below.
            unsafe {
                if streams { _mm512_stream_si512(place, words) } else { _mm512_storeu_si512(place, words) }
            };
            let (ca, db) = (_mm512_xor_si512(c, a), _mm512_xor_si512(d, b));
            c = _mm512_xor_si512(ca, _mm512_slli_epi64::<17>(b));
            b = _mm512_xor_si512(b, ca);
            a = _mm512_xor_si512(a, db);
            d = _mm512_rol_epi64::<45>(db);
        }
        if streams {
            _mm_sfence();
        }
        // SAFETY: as at the start.
        *state = unsafe { transmute::<[__m512i; 4], State>([a, b, c, d]) };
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
        for (instructions, streams) in
            Instructions::available().into_iter().flat_map(|set| [(set, false), (set, true)])
        {
            let mut pattern = Pattern { instructions, streams, ..Pattern::new(7) };
            let lane: Vec<u8> = pattern.state.iter().flat_map(|word| word[3].to_le_bytes()).collect();
            let mut reference = Xoshiro256Plus::from_seed(lane.try_into().unwrap());
            let mut bytes = memmap2::MmapMut::map_anon(4096).unwrap();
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
