//! Test names from other tools' job names. A job run here and its imported result get the same one.

use std::collections::{HashMap, HashSet};

const MAX_NAME_CHARS: usize = 64;

/// `4 KiB; 100% Read` as `4-kib-100-read`: fit for `--only` and for a file name.
pub fn slug(title: &str) -> String {
    let lower = title.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").chars().take(MAX_NAME_CHARS).collect();
    if name.is_empty() { "job".to_owned() } else { name.trim_end_matches('-').to_owned() }
}

/// The name and the title of one of Iometer's tests.
pub fn iometer_name(specification: &str, depth: Option<u32>, workers: u32) -> (String, String) {
    let depth = depth.map(|depth| format!(", QD{depth}")).unwrap_or_default();
    let workers = if workers > 1 { format!(", {workers} workers") } else { String::new() };
    let ending = format!("{depth}{workers}");
    let name = slug(specification) + &ending.to_lowercase().replace(", ", "-").replace(' ', "-");
    (name, format!("{specification}{ending}"))
}

/// Numbers a name from its second use on.
#[derive(Default)]
pub struct UniqueNames {
    taken: HashSet<String>,
    uses: HashMap<String, u32>,
}

impl UniqueNames {
    pub fn claim(&mut self, wanted: &str) -> String {
        let uses = self.uses.entry(wanted.to_owned()).or_default();
        loop {
            *uses += 1;
            let name = if *uses == 1 { wanted.to_owned() } else { format!("{wanted}-{uses}") };
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_plain_and_unique() {
        let mut names = UniqueNames::default();
        let claimed =
            ["4 KiB; 100% Read", "a", "a-2", "A", "../..", "seq_read"].map(|t| names.claim(&slug(t)));
        assert_eq!(claimed, ["4-kib-100-read", "a", "a-2", "a-3", "job", "seq_read"]);
    }
}
