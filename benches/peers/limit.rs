//! 4 KiB random reads by ssdlab, by a bare io_uring loop and by tuned fio, in interleaved rounds.

use std::process::Command;

use ssdlab_bare::{Load, read_at_random};

use crate::costs::{Cost, SECONDS, built, fio, in_turns, medians, ours, rounds, row};
use crate::support::{LoopDevice, measure, median, scratch, ssdlab};

/// The benchmark starts itself with this set, so that the loop is a process whose whole cost the kernel counts.
pub const BE_THE_LOOP: &str = "SSDLAB_BARE_LOOP";

struct Case<'a> {
    name: &'a str,
    target: &'a str,
    depth: u32,
    /// The bare loop's. With more than 8 it starves a device.
    batch: u32,
    buffered: bool,
}

pub fn be_the_loop(load: &str) {
    let (path, depth, batch, buffered, plain_buffers): (String, _, _, _, _) =
        serde_json::from_str(load).unwrap();
    let (ios, time) =
        read_at_random(&path, &Load { depth, batch, buffered, plain_buffers, seconds: SECONDS }).unwrap();
    println!("{}", serde_json::json!({ "ios": ios, "iops": ios as f64 / time.as_secs_f64() }));
}

impl Case<'_> {
    fn bare(&self, plain_buffers: bool) -> Cost {
        let load = serde_json::json!([self.target, self.depth, self.batch, self.buffered, plain_buffers])
            .to_string();
        let run = measure(Command::new(std::env::current_exe().unwrap()).env(BE_THE_LOOP, load));
        Cost::of(&run, &run.json())
    }

    fn ours(&self) -> Cost {
        ours(&self.arguments(), "read")
    }

    fn arguments(&self) -> String {
        let buffered = if self.buffered { "--buffered" } else { "" };
        format!("{} --rw randread --bs 4k --qd {} {buffered}", self.target, self.depth)
    }

    /// `binary` is what `packaging/static` has built.
    fn compare_static(&self, binary: &str) {
        let [own, ordinary] = in_turns([&|| built(binary, &self.arguments(), "read"), &|| self.ours()]);
        let shares: Vec<f64> =
            own.iter().zip(ordinary).map(|(own, ordinary)| ordinary.cpu / own.cpu).collect();
        row(self.name, "the static binary's I/Os per CPU second ÷ the ordinary one's", &shares, 0.97, "");
    }

    /// fio aligns its buffers only for direct I/O, and some processors copy into an unaligned one slowly.
    fn tuned_fio(&self) -> Cost {
        let Self { target, depth, buffered, .. } = *self;
        let arguments = format!(
            "--ioengine=io_uring --filename={target} --readonly --invalidate=0 --direct={} --rw=randread --bs=4k \
             --iodepth={depth} --mem_align=4096 --fixedbufs --registerfiles --norandommap --random_generator=tausworthe64 \
             --iodepth_batch_submit={depth} --iodepth_batch_complete_max={depth} --iodepth_batch_complete_min=1",
            u8::from(!buffered)
        );
        fio(&arguments, "read")
    }

    /// Prints its rows, and returns the median share of the loop's I/Os per CPU second.
    fn compare(&self) -> f64 {
        let all = in_turns([&|| self.ours(), &|| self.bare(false), &|| self.tuned_fio()]);
        let [ours, bare, fio] = &all;
        let share =
            |peer: &[Cost]| ours.iter().zip(peer).map(|(ours, peer)| peer.cpu / ours.cpu).collect::<Vec<_>>();
        let speed: Vec<f64> = ours.iter().zip(bare).map(|(ours, bare)| ours.iops / bare.iops).collect();
        row(
            self.name,
            "I/Os per CPU second ÷ the loop's",
            &share(bare),
            if self.name.starts_with("direct") { 0.95 } else { 0.9 },
            &medians(&all, |cost| cost.cpu, "ns"),
        );
        row(self.name, "IOPS ÷ the loop's", &speed, 0.95, &medians(&all, |cost| cost.iops, "IOPS"));
        row(self.name, "I/Os per CPU second ÷ tuned fio's", &share(fio), 1.0, "");
        if self.buffered {
            // Some processors copy faster to those, and ssdlab uses them.
            let [ours, bare] = in_turns([&|| self.ours(), &|| self.bare(true)]);
            let shares: Vec<f64> = ours.iter().zip(bare).map(|(ours, bare)| bare.cpu / ours.cpu).collect();
            row(self.name, "the first, if the loop's buffers are not registered", &shares, 0.9, "");
        }
        if let Ok(binary) = std::env::var("SSDLAB_STATIC") {
            self.compare_static(&binary);
        }
        median(&share(bare))
    }
}

pub fn run() {
    println!("Median and range of {} rounds.\n", rounds());
    let folder = scratch();
    let path = folder.path().join("data");
    let file = path.to_str().unwrap();
    measure(&mut ssdlab(&format!("run {file} --size 256m --rw write --bs 1m --qd 8 --bytes 100%")));

    println!("| case | ratio | measured | target | ssdlab / the loop / tuned fio |\n|---|---|---|---|---|");
    let mut shares = vec![
        Case { name: "direct file, QD32", target: file, depth: 32, batch: 8, buffered: false }.compare(),
    ];
    std::io::copy(&mut std::fs::File::open(&path).unwrap(), &mut std::io::sink()).unwrap();
    shares.push(
        Case { name: "cached file, QD32", target: file, depth: 32, batch: 32, buffered: true }.compare(),
    );
    shares
        .push(Case { name: "cached file, QD1", target: file, depth: 1, batch: 1, buffered: true }.compare());
    let in_memory = tempfile::NamedTempFile::new_in("/dev/shm").unwrap();
    std::fs::copy(&path, &in_memory).unwrap();
    let Some(device) = LoopDevice::over(in_memory.path()) else {
        return println!("\nThe loop device needs root.");
    };
    shares.push(
        Case {
            name: "loop device in memory, QD32",
            target: &device.path,
            depth: 32,
            batch: 8,
            buffered: false,
        }
        .compare(),
    );
    let mean = shares.iter().product::<f64>().powf(1.0 / shares.len() as f64);
    row("all four", "the geometric mean of their shares", &[mean], 0.95, "");
}
