//! Results are alike if their traces and folders have the same content, whatever these are called.

use std::io::Write;

use super::*;

const DRIVE: &str = "sim:reference,capacity=256MiB";

struct Bench(TempDir);

impl Bench {
    fn save(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn run(&self, arguments: &str) -> String {
        ssdlab(arguments).current_dir(&self.0).succeeds()
    }

    fn replay(&self, trace: &str, out: &str) {
        self.run(&format!("review {DRIVE} --only storage-bench --set trace={trace} --out {out}"));
    }

    /// Why the one test of these results may not be ranked.
    fn unlike(&self, results: &str) -> String {
        let output = ssdlab(&format!("compare --json {results}")).current_dir(&self.0).output().unwrap();
        let comparison = crate::support::schema::document(&output);
        let reasons = comparison["comparisons"][0]["tests"][0]["unlike"].as_array().unwrap();
        reasons.iter().map(|reason| reason.as_str().unwrap()).collect::<Vec<_>>().join("; ")
    }
}

fn iolog(second_offset: u64) -> String {
    format!("fio version 2 iolog\nf write 0 4096\nf wait 1000 0\nf write {second_offset} 4096\n")
}

#[test]
fn two_traces_of_one_name_are_not_alike() {
    let bench = Bench(scratch());
    for (out, offset) in [("a", 4096), ("b", 1 << 20)] {
        bench.save("w.iolog", iolog(offset));
        bench.replay("w.iolog", out);
    }
    assert_eq!(bench.unlike("a b"), "a different trace named w.iolog");
    bench.replay("w.iolog", "c");
    assert_eq!(bench.unlike("b c"), "");
}

#[test]
fn one_trace_is_alike_under_any_name_and_in_any_form() {
    let bench = Bench(scratch());
    bench.save("w.iolog", iolog(4096));
    bench.save("elsewhere/renamed.txt", iolog(4096));
    bench.save("as.spc", "0,0,4096,W,0.0\n0,8,4096,W,0.001\n");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(iolog(4096).as_bytes()).unwrap();
    bench.save("packed.gz", packed.finish().unwrap());
    bench.run("trace convert w.iolog --out ours.ssdtrace");
    bench.run("trace convert ours.ssdtrace --out again.iolog");
    bench.replay("w.iolog", "first");
    for (number, trace) in
        ["elsewhere/renamed.txt", "as.spc", "packed.gz", "ours.ssdtrace", "again.iolog"].iter().enumerate()
    {
        bench.replay(trace, &format!("r{number}"));
        assert_eq!(bench.unlike(&format!("first r{number}")), "", "{trace}");
    }
    bench.save("other.iolog", iolog(8192));
    bench.replay("other.iolog", "other");
    assert_eq!(bench.unlike("first other"), "the trace other.iolog, not w.iolog");
}

#[test]
fn a_profile_is_known_by_the_trace_that_it_makes() {
    let (bench, profile) = (Bench(scratch()), fs::read_to_string(fixture("traces/profile-v1.toml")).unwrap());
    bench.save("p.toml", &profile);
    bench.replay("p.toml", "first");
    bench.run("trace synth p.toml --out made.ssdtrace");
    bench.replay("made.ssdtrace", "made");
    assert_eq!(bench.unlike("first made"), "");
    bench.save("p.toml", profile.replace("7000", "6000"));
    bench.replay("p.toml", "edited");
    assert_eq!(bench.unlike("first edited"), "a different trace named p");
}

#[test]
fn a_folder_to_copy_is_known_by_its_files() {
    let bench = Bench(scratch());
    let copy = |folder: &str, lengths: [usize; 2], out: &str| {
        for (name, length) in ["x", "y"].into_iter().zip(lengths) {
            bench.save(&format!("{folder}/{name}"), vec![1; length << 10]);
        }
        bench.run(&format!("review {DRIVE} --only directory-copy --set source={folder} --out {out}"));
    };
    copy("photos", [100, 900], "a");
    copy("moved", [100, 900], "b");
    copy("photos", [500, 500], "c");
    assert_eq!(bench.unlike("a b"), "");
    assert!(bench.unlike("a c").starts_with("a different folder named "), "{}", bench.unlike("a c"));
}

/// The frozen result is of `durable-writes.txt`, whose writes that release sent as ordinary ones.
#[test]
fn an_early_result_is_compared_by_its_files_hash_and_by_what_it_sent() {
    let (bench, trace) = (Bench(scratch()), fs::read_to_string(fixture("cases/durable-writes.txt")).unwrap());
    bench.save("early/journal.jsonl", fs::read(fixture("version-1/replayed/journal.jsonl")).unwrap());
    assert_eq!(bench.unlike("early early/journal.jsonl"), "");
    bench.save("renamed.txt", &trace);
    bench.replay("renamed.txt", "same");
    assert_eq!(bench.unlike("early same"), "200 of the trace's writes sent as durable (FUA), not 0");
    bench.save("durable-writes.txt", trace.replace("2048 +", "8192 +"));
    bench.replay("durable-writes.txt", "other");
    assert_eq!(bench.unlike("early other"), "a different trace named durable-writes.txt");
}
