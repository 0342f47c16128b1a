//! Finds the blocks, commands and links of a Markdown page.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Page {
    pub name: String,
    pub path: PathBuf,
    text: String,
}

pub struct Block<'a> {
    /// What follows the opening fence.
    pub info: &'a str,
    pub text: &'a str,
}

/// One call of `ssdlab`.
#[derive(Debug, PartialEq)]
pub struct Line {
    pub words: Vec<String>,
    /// The file after `>`.
    pub output: Option<String>,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut paths: Vec<_> =
            fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.sort();
        paths
            .into_iter()
            .chain(["README.md", "ARCHITECTURE.md"].map(|name| root.join(name)))
            .map(Self::read)
            .collect()
    }

    pub fn read(path: PathBuf) -> Self {
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        Self { name, text: fs::read_to_string(&path).unwrap().replace('\r', ""), path }
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        let fenced = self.text.split("```").skip(1).step_by(2);
        fenced
            .filter_map(|block| block.split_once('\n'))
            .map(|(info, text)| Block { info: info.trim(), text })
    }

    fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("```").step_by(2)
    }

    pub fn code_spans(&self) -> impl Iterator<Item = String> {
        self.prose().flat_map(|prose| prose.split('`').skip(1).step_by(2)).map(|span| span.replace('\n', " "))
    }

    pub fn links(&self) -> impl Iterator<Item = String> {
        let after_brackets = self.prose().flat_map(|prose| prose.split("](").skip(1));
        after_brackets.filter_map(|rest| Some(rest.split_once(')')?.0.to_owned()))
    }

    pub fn has_anchor(&self, anchor: &str) -> bool {
        let headings = self.prose().flat_map(str::lines).filter(|line| line.starts_with('#'));
        headings.map(|line| line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-")).any(
            |heading| heading.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).eq(anchor.chars()),
        )
    }
}

impl Block<'_> {
    pub fn is_shell(&self) -> bool {
        ["", "sh", "bash", "console", "powershell"].contains(&self.info.split(' ').next().unwrap_or_default())
    }
}

/// Knows as much of the shell as a manual needs: quotes, comments, variables, `\`, `>`, `|`, `&&` and `sudo`.
pub fn command_lines(script: &str) -> Vec<Line> {
    let mut variables: Vec<(String, String)> = Vec::new();
    let mut lines = Vec::new();
    for line in script.replace("\\\n", " ").lines() {
        let line = variables.iter().fold(line.to_owned(), |line, (name, value)| line.replace(name, value));
        let words = shlex::split(&line.replace('\\', "/")).unwrap_or_default();
        if let [only] = &words[..]
            && let Some((name, value)) = only.split_once('=')
        {
            variables.push((format!("${name}"), value.to_owned()));
        }
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        lines.extend(words.split(|word| ["|", "&&", "||", "&"].contains(word)).filter_map(call));
    }
    lines
}

fn call(words: &[&str]) -> Option<Line> {
    let arguments = match words {
        ["$" | "sudo" | "time", rest @ ..] => return call(rest),
        ["ssdlab" | "ssdlab.exe" | "./ssdlab" | "./ssdlab.exe", rest @ ..] => rest,
        ["cargo", "run", "--release", "--", rest @ ..] => rest,
        _ => return None,
    };
    let mut parts = arguments.split(|word| [">", ">>"].contains(word));
    let words = ["ssdlab"].iter().chain(parts.next()?).map(|word| (*word).to_owned()).collect();
    Some(Line { words, output: parts.next().map(|file| file.concat()) })
}

#[test]
fn a_script_is_read_as_a_shell_would() {
    let lines = command_lines(
        "d=sim:a\nls\nsudo ssdlab run $d+$d \\\n --name 'A #1' > out # why\nssdlab plans | less",
    );
    let words: Vec<_> = lines.iter().map(|line| line.words.join("/")).collect();
    assert_eq!(words, ["ssdlab/run/sim:a+sim:a/--name/A #1", "ssdlab/plans"]);
    assert_eq!(lines[0].output.as_deref(), Some("out"));
}
