//! Which drives pass, for programs: as JUnit XML. And drafted limits, as the file that holds them.

use std::fmt::Write;

use serde_json::json;
use ssdlab_analysis::compare::{names, origin_label};
use ssdlab_analysis::qualify::{Draft, Drafted, Qualification, Ruling, Standing};
use ssdlab_model::limits;
use ssdlab_model::output::{Kind, holds};

use crate::markup::escape;
use crate::seal::{self, Seal};
use crate::words::{Words, each};

pub const JUNIT: Kind = Kind {
    name: "a JUnit file that ssdlab wrote",
    is_text: true,
    is_own: |head, _| holds(head, r#"<testsuites name="ssdlab""#),
};

const SEAL: Seal = Seal("# ", "");

/// A draft is there to be edited, and is the user's from then on.
pub const LIMITS: Kind = Kind {
    name: "an unedited draft of limits",
    is_text: true,
    is_own: |head, path| head.starts_with(b"# ") && SEAL.is_unbroken(&seal::text_of(path)),
};

/// A suite for each drive, with a case for the review as a whole and one for each limit. What could not be judged is
/// an error, and not a skipped case, which CI would let through.
pub fn junit(qualification: &Qualification) -> String {
    let mut suites = String::new();
    let mut totals = [0; 3];
    let names = names(qualification.drives.iter().map(|drive| &drive.result.review));
    for (name, drive) in names.into_iter().zip(&qualification.drives) {
        let origin = origin_label(&drive.result.review).filter(|origin| !name.contains(origin));
        let name = escape(&origin.map_or(name.clone(), |origin| format!("{name} ({origin})")));
        let of_review = match &drive.troubles[..] {
            [] => None,
            [only] if !only.is_a_fault() => Some("error"),
            _ => Some("failure"),
        };
        let mut cases = vec![("review".to_owned(), of_review, each(&drive.troubles).join(" "))];
        cases.extend(drive.limits.iter().map(|judged| {
            let element = match judged.ruling {
                Ruling::Pass => None,
                Ruling::Fail => Some("failure"),
                Ruling::Missing(_) => Some("error"),
            };
            (format!("{} {}", judged.limit.metric, judged.limit.words()), element, judged.words())
        }));
        let count = |element| cases.iter().filter(|case| case.1 == Some(element)).count();
        let counts = [cases.len(), count("failure"), count("error")];
        totals = [0, 1, 2].map(|index| totals[index] + counts[index]);
        let _ = writeln!(suites, r#"  <testsuite name="{name}" {}>"#, count_attributes(counts));
        for (case, element, text) in &cases {
            let text = escape(text);
            let inside = match element {
                Some(element) => format!(r#"<{element} message="{text}">{text}</{element}>"#),
                None => format!("<system-out>{text}</system-out>"),
            };
            let _ = writeln!(
                suites,
                r#"    <testcase classname="{name}" name="{}">{inside}</testcase>"#,
                escape(case)
            );
        }
        let oddities = escape(&each(&drive.oddities).join(" "));
        let _ = writeln!(suites, "    <system-out>{oddities}</system-out>\n  </testsuite>");
    }
    junit_document(totals, &suites)
}

/// One error, for a command that did not get as far as judging any drive.
pub fn junit_unjudged(reason: &str) -> String {
    let (counts, reason) = ([1, 0, 1], escape(reason));
    let case = format!(
        r#"<testcase classname="ssdlab" name="review"><error message="{reason}">{reason}</error></testcase>"#
    );
    let suite =
        format!("  <testsuite name=\"ssdlab\" {}>\n    {case}\n  </testsuite>\n", count_attributes(counts));
    junit_document(counts, &suite)
}

fn junit_document(totals: [usize; 3], suites: &str) -> String {
    let totals = count_attributes(totals);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ssdlab\" {totals}>\n{suites}</testsuites>\n"
    )
}

fn count_attributes([tests, failures, errors]: [usize; 3]) -> String {
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#)
}

pub fn limits_file(draft: &Draft, good: &[Standing], margin_percent: f64) -> String {
    let comment = |text: String| format!("# {}\n", text.replace(char::is_control, " "));
    let mut file =
        comment(format!("Drafted with a margin of {margin_percent}% beyond the worst of these drives:"));
    for review in good.iter().map(|drive| &drive.result.review) {
        let origin = origin_label(review).map(|origin| format!(" [{origin}]")).unwrap_or_default();
        file += &comment(format!("  {}{origin}", review.header.label));
    }
    file += &format!("ssdlab_limits = {}\n", limits::VERSION);
    for Drafted { limit, worst } in &draft.limits {
        file +=
            &format!("\n{}[[limit]]\n", comment(format!("{}: at worst {}", worst.label, worst.display())));
        // JSON's strings, numbers and lists are also TOML's.
        for (key, value) in json!(limit).as_object().into_iter().flatten() {
            file += &format!(
                "{key} = {}\n",
                value.as_f64().map_or_else(|| value.to_string(), |number| number.to_string())
            );
        }
    }
    for (name, why) in &draft.omitted {
        file += &format!("\n{}", comment(format!("No limit on {name}: {}.", why.words())));
    }
    SEAL.add_to(&file)
}
