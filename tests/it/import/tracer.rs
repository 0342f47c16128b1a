//! What a loop device was sent, from the kernel's trace.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;

use crate::support::Expect;
use crate::support::loop_device::{LoopDevice, Mount};

#[derive(Debug, Clone, Copy)]
pub struct Request {
    /// In seconds since 1970.
    pub time: f64,
    pub thread: u32,
    pub is_write: bool,
    pub is_trim: bool,
    pub sector: u64,
    pub sectors: u64,
}

/// A tracefs instance that sees each request to one device, before any merging.
pub struct Tracer {
    instance: PathBuf,
    _tracefs: Mount,
}

impl Tracer {
    pub fn new(device: &LoopDevice) -> Self {
        let tracefs = Mount::new("-t tracefs nodev");
        let instance = tracefs.path().join(format!("instances/ssdlab-{}", device.name));
        fs::create_dir(&instance).unwrap();
        let tracer = Self { instance, _tracefs: tracefs };
        let numbers: Vec<u32> =
            device.attribute("dev").split(':').map(|part| part.parse().unwrap()).collect();
        tracer.set("buffer_size_kb", "8192");
        tracer.set("trace_clock", "mono");
        let device = numbers[0] << 20 | numbers[1];
        // When the device's queue is full, io_uring's workers offer the same request again.
        let filter = format!(r#"dev == {device} && !(comm ~ "iou-wrk*")"#);
        tracer.set("events/block/block_bio_queue/filter", &filter);
        tracer.set("events/block/block_bio_queue/enable", "1");
        tracer
    }

    fn set(&self, name: &str, value: &str) {
        fs::write(self.instance.join(name), value).unwrap();
    }

    /// The command's JSON, and the reads, writes and trims that the device got meanwhile.
    pub fn watch(&self, command: &mut Command) -> (Value, Vec<Request>) {
        self.set("trace", "");
        for _ in 0..3 {
            self.set(
                "trace_marker",
                &SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs_f64().to_string(),
            );
        }
        let document = command.json();
        let mut clock_offset = f64::MIN;
        let mut requests = Vec::new();
        for line in fs::read_to_string(self.instance.join("trace")).unwrap().lines() {
            let mut parts = line.splitn(3, ": ");
            let (Some(head), Some(event), Some(body)) = (parts.next(), parts.next(), parts.next()) else {
                continue;
            };
            let Ok(time) = head.rsplit(' ').next().unwrap().parse::<f64>() else { continue };
            match (event, &body.split(' ').collect::<Vec<_>>()[..]) {
                ("tracing_mark_write", [now]) => {
                    clock_offset = clock_offset.max(now.parse::<f64>().unwrap() - time)
                }
                ("block_bio_queue", [_, kind, sector, "+", sectors, ..]) if *sectors != "0" => {
                    requests.push(Request {
                        time: time + clock_offset,
                        thread: head
                            .rsplit_once('[')
                            .unwrap()
                            .0
                            .trim()
                            .rsplit('-')
                            .next()
                            .unwrap()
                            .parse()
                            .unwrap(),
                        is_write: kind.contains('W'),
                        is_trim: kind.contains('D'),
                        sector: sector.parse().unwrap(),
                        sectors: sectors.parse().unwrap(),
                    })
                }
                _ => {}
            }
        }
        (document, requests)
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.instance);
    }
}
