//! Finds paths in prose. Where the end of one is in doubt, it takes too much rather than too little.

/// How many words without a separator may lie inside a path, as in `C:\Program Files (x86)\x`.
const MOST_PLAIN_WORDS: usize = 3;
const SEPARATORS: [char; 2] = ['/', '\\'];

pub(super) fn file_name(path: &str) -> &str {
    path.trim_end_matches(SEPARATORS).rsplit(SEPARATORS).next().unwrap_or(path)
}

/// The user in whose home folder it lies, on any system.
pub(super) fn home_owner(path: &str) -> Option<&str> {
    path.split(SEPARATORS).skip_while(|part| !["home", "Users"].contains(part)).nth(1)
}

/// The length of the path that `text` starts with, if it does. `MB/s` and `read/write` are not paths.
pub(super) fn path_at(text: &str, before: Option<char>) -> Option<usize> {
    if before.is_some_and(|before| !before.is_whitespace() && !"`'\"([<=:+,;".contains(before)) {
        return None;
    }
    let word = first_word(text);
    let is_relative = word.contains(SEPARATORS) && !word.contains([':', '=']) && names_a_file(word);
    (is_rooted(word) || is_relative).then(|| continued(text, before))
}

/// The length of a path that is known to begin `text`, with any spaces inside it.
pub(super) fn continued(text: &str, before: Option<char>) -> usize {
    let closing_quote = before.filter(|before| "`'\"".contains(*before)).and_then(|quote| text.find(quote));
    if let Some(end) = closing_quote {
        return end;
    }
    let mut end = first_word(text).len();
    let (mut reached, mut plain_words) = (end, 0);
    while !names_a_file(&text[..end]) && plain_words <= MOST_PLAIN_WORDS {
        let Some(word) = text[reached..].strip_prefix(' ').map(first_word) else { break };
        if word.is_empty() || is_rooted(word) || word.ends_with("/s") || word == "I/O" {
            break;
        }
        // A name such as `Jane Doe` may end the path.
        let is_surname = reached == end && [file_name(&text[..end]), word].iter().all(is_capitalised);
        reached += 1 + word.len();
        if word.contains(SEPARATORS) || names_a_file(word) || is_surname {
            (end, plain_words) = (reached, 0);
        } else {
            plain_words += 1;
        }
    }
    end
}

/// A closing bracket ends it, unless it opened that bracket itself.
fn first_word(text: &str) -> &str {
    let word = text.split(|c: char| c.is_whitespace() || "`'\"]>,;".contains(c)).next().unwrap_or(text);
    let word = if word.contains('(') { word } else { word.split(')').next().unwrap_or(word) };
    word.trim_end_matches(['.', ':'])
}

fn is_rooted(word: &str) -> bool {
    matches!(word.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
        || word.len() > 1 && ["/", "~/", "./", "../", "\\\\"].iter().any(|root| word.starts_with(root))
}

fn names_a_file(word: &str) -> bool {
    file_name(word).rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic))
}

fn is_capitalised(word: &&str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}
