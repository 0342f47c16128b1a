//! fio's `verify` and its options.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Stream, Verify};
use ssdlab_model::request::Op;

use super::super::Builder;
use super::settings::Settings;
use super::value::choose;

/// fio's checksums. ssdlab's own blocks stand in for all of them.
const CHECKSUMS: &str = "md5 crc64 crc32 crc32c crc32c-intel crc16 crc7 sha1 sha256 sha512 sha3-224 sha3-256 sha3-384 \
    sha3-512 xxhash meta pattern_hdr null";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Method {
    Off,
    Checksum,
    /// The blocks hold nothing but `verify_pattern`.
    Pattern,
}

pub(super) fn method(text: &str) -> Result<Method> {
    let others = [("0", Method::Off), ("none", Method::Off), ("pattern", Method::Pattern)];
    choose(text, &CHECKSUMS.split(' ').map(|name| (name, Method::Checksum)).chain(others).collect::<Vec<_>>())
}

/// fio joins any number of parts: text in double quotes, hexadecimal bytes, and decimal numbers, lowest byte first.
fn pattern(text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for (index, part) in text.split('"').enumerate().filter(|(_, part)| !part.is_empty()) {
        let hex = part.strip_prefix("0x").or(part.strip_prefix("0X"));
        match hex.filter(|_| index % 2 == 0) {
            Some(digits) => bytes.extend(Verify::bytes_of_hex(&digits.replace("0x", ""))?),
            None if index % 2 == 1 => bytes.extend(part.bytes()),
            None => {
                let number = part.parse::<i32>().ok()?;
                bytes.extend(&number.to_le_bytes()[..(4 - number.leading_zeros() as usize / 8).max(1)]);
            }
        }
    }
    Some(bytes).filter(|bytes| !bytes.is_empty())
}

/// Gives a job's stream what its options ask for. Its limit must be that of one loop.
pub(super) fn follow(job: &Settings, stream: &mut Stream, builder: &mut Builder) -> Result<()> {
    let refusal = |option, cause: &str, fix: &str| job.blame(&[option], Error::input(cause).fix(fix));
    if !job.verifies() {
        return Ok(());
    }
    let pattern = match (job.verify, job.text("verify_pattern")) {
        (Some(Method::Pattern), text) => text.and_then(pattern).ok_or_else(|| {
            let error = Error::input("this needs a `verify_pattern` of fixed bytes");
            job.blame(
                &["verify_pattern", "verify"],
                error.fix("write it like 0xdeadbeef, or use verify=crc32c"),
            )
        })?,
        _ => {
            builder.notice(
                "`verify` writes ssdlab's own blocks, in which each sector names its address, in place of fio's \
                 checksums and pattern; only ssdlab can check them later",
            );
            Vec::new()
        }
    };
    if job.is_on("verify_only") == Some(true) && stream.does(Op::Write) {
        if stream.does(Op::Read) {
            return Err(refusal(
                "verify_only",
                "ssdlab cannot tell which blocks a mixed job wrote",
                "verify them in the run that writes them",
            ));
        }
        builder
            .notice("`verify_only` only reads, and reports no writes; fio reports those that it leaves out");
        stream.mix.iter_mut().for_each(|access| access.op = Op::Read);
        (stream.flush_every, stream.flush_at_end, stream.trim_first) = (None, false, false);
        stream.manner.durable = false;
    }
    stream.verify = Some(Verify {
        reads_back: job.is_on("do_verify") != Some(false),
        backlog: Some(job.verify_backlog).filter(|writes| *writes > 0),
        passes: if job.time_based { 1 } else { job.loops.max(1) },
        pattern,
    });
    if stream.is_read_back() && stream.limit.time.is_some() {
        builder.notice(
            "what was written is read back even when `runtime` is over; fio would then verify nothing",
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_is_its_parts_in_order() {
        assert_eq!(super::pattern("0xdead\"ab\"258"), Some(vec![0xde, 0xad, b'a', b'b', 2, 1]));
        assert_eq!(
            [super::pattern("0"), super::pattern("%o"), super::pattern("0xg1")],
            [Some(vec![0]), None, None]
        );
    }
}
