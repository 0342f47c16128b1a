//! The plans `etcd` and `yabs` on a folder, in turns with fio running the published commands.

use std::fs;

use serde_json::Value;

use crate::support::{command, measure, scratch, spread, ssdlab};

const ROUNDS: usize = 5;
const YABS_SIZES: [&str; 4] = ["4k", "64k", "512k", "1m"];

pub fn run() {
    let folder = scratch();
    let fio = |arguments: &str| {
        measure(command("fio", arguments).arg("--output-format=json").current_dir(&folder)).json()["jobs"][0]
            .take()
    };
    let review = |plan: &str| {
        measure(ssdlab(&format!("review . --plan {plan} --json")).current_dir(&folder)).json()["tests"][plan]
            .take()
    };
    let number = |value: &Value| value.as_f64().unwrap();
    let mut rounds: Vec<Vec<(String, [f64; 2])>> = Vec::new();
    for _ in 0..ROUNDS {
        let theirs =
            fio("--rw=write --ioengine=sync --fdatasync=1 --directory=. --size=22m --bs=2300 --name=mytest");
        fs::remove_file(folder.path().join("mytest.0.0")).unwrap();
        let (flushes, ours) = (&theirs["sync"]["lat_ns"], review("etcd")["metrics"].take());
        let mut round = vec![
            (
                "`etcd`, mean flush in µs".to_owned(),
                [number(&ours["flush_mean_us"]), number(&flushes["mean"]) / 1e3],
            ),
            (
                "`etcd`, p99".to_owned(),
                [number(&ours["flush_p99_us"]), number(&flushes["percentile"]["99.000000"]) / 1e3],
            ),
        ];
        let ours = review("yabs")["metrics"].take();
        fio(
            "--name=setup --ioengine=libaio --rw=read --bs=64k --iodepth=64 --size=2G --runtime=1 --direct=1 --filename=test.fio",
        );
        round.extend(YABS_SIZES.map(|size| {
            let theirs = fio(&format!(
                "--name=rand_rw --ioengine=libaio --rw=randrw --rwmixread=50 --bs={size} --iodepth=64 --numjobs=2 --size=2G \
                 --runtime=30 --gtod_reduce=1 --direct=1 --filename=test.fio --group_reporting"
            ));
            let theirs = (number(&theirs["read"]["bw_bytes"]) + number(&theirs["write"]["bw_bytes"])) / 1e6;
            (format!("`yabs`, MB/s at {size}"), [number(&ours[format!("total_{size}_mb_per_s")]), theirs])
        }));
        fs::remove_file(folder.path().join("test.fio")).unwrap();
        rounds.push(round);
    }
    println!("| figure | ssdlab | fio |\n|---|---|---|");
    for (index, (name, _)) in rounds[0].iter().enumerate() {
        let [ours, theirs] =
            [0, 1].map(|side| spread(&rounds.iter().map(|round| round[index].1[side]).collect::<Vec<_>>()));
        println!("| {name} | {ours} | {theirs} |");
    }
}
