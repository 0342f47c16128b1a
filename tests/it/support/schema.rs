//! Holds every JSON document that the command prints in a test to the schemas that `ssdlab schema` publishes.

use std::path::Path;
use std::process::Output;
use std::sync::LazyLock;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;

use super::{Expect, ssdlab};

struct Published {
    name: String,
    /// The keys that every such document has at its top, by which its kind is told.
    required: Vec<String>,
    compiled: Schemas,
    root: SchemaIndex,
}

static PUBLISHED: LazyLock<Vec<Published>> = LazyLock::new(|| {
    let list = ssdlab("schema").succeeds();
    list.lines().filter_map(|line| line.split_whitespace().next()).filter_map(Published::named).collect()
});

impl Published {
    /// `None` for one that requires no key, as that of a request, since every document would pass for one.
    fn named(name: &str) -> Option<Self> {
        let schema = ssdlab("schema").arg(name).json();
        let required = serde_json::from_value(schema.get("required")?.clone()).unwrap();
        let (mut compiler, mut compiled, address) =
            (Compiler::new(), Schemas::new(), format!("urn:ssdlab:{name}"));
        compiler.add_resource(&address, schema).unwrap();
        let root = compiler.compile(&address, &mut compiled).unwrap();
        Some(Self { name: name.to_owned(), required, compiled, root })
    }
}

/// The name of the document's schema, or how the document breaks it.
fn validate(document: &Value) -> Result<&'static str, String> {
    let has_keys = |schema: &&Published| schema.required.iter().all(|key| document.get(key).is_some());
    let schema = (PUBLISHED.iter().filter(has_keys).max_by_key(|schema| schema.required.len()))
        .ok_or("it lacks a required key of every schema")?;
    match schema.compiled.validate(document, schema.root) {
        Ok(()) => Ok(&schema.name),
        Err(fault) => Err(format!("it breaks the schema `{}`: {fault:#}", schema.name)),
    }
}

/// What `--json` printed. [`Expect`] checks that by itself; this is for a command that was started in another way.
#[track_caller]
pub fn document(output: &Output) -> Value {
    let document = serde_json::from_slice(&output.stdout).unwrap();
    if let Err(fault) = validate(&document) {
        panic!("the command printed a document, and {fault}");
    }
    document
}

/// Checks the output of a command line that runs `ssdlab` with `--json`, also through a shell or another program. A
/// command that was refused prints no document, and a script may print more than one.
#[track_caller]
pub fn check_output(line: &str, output: &Output) {
    let words = || line.split(|c: char| c.is_whitespace() || "\"';".contains(c));
    let is_ours = words().any(|word| Path::new(word).file_stem().is_some_and(|stem| stem == "ssdlab"));
    let is_one_document = || serde_json::from_slice::<serde_json::Map<_, _>>(&output.stdout).is_ok();
    if is_ours && words().any(|word| word == "--json") && is_one_document() {
        document(output);
    }
}

#[test]
fn a_wrong_type_an_unknown_word_or_a_missing_key_breaks_the_schema() {
    let result = ssdlab("show --json").arg(super::fixture("version-1/simulated")).json();
    assert_eq!(validate(&result), Ok("result"));
    let breaks = |place: &str, value: Value| {
        let mut broken = result.clone();
        *broken.pointer_mut(place).unwrap() = value;
        assert!(validate(&broken).is_err(), "{place}");
    };
    breaks("/simulated", "yes".into());
    breaks("/target/kind", "tape".into());
    breaks("/tests/workloads/status", "skipped".into());
    breaks("/tests/workloads/metrics", serde_json::json!({ "read_iops": "many" }));
    breaks("/tests/workloads/measurements/0/read/latency_us/p99", Value::Null);
    breaks("/tests/workloads/measurements/0/write", serde_json::json!({}));
}
