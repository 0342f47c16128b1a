//! Which drives pass, for programs: as JSON and as JUnit XML. And drafted limits, as the file that holds them.

use std::fmt::Write;

use serde_json::{Value, json};
use ssdlab_analysis::compare::{names, origin_label};
use ssdlab_analysis::qualify::{Draft, Drafted, Judged, Oddity, Qualification, Ruling, Standing};
use ssdlab_model::limits;
use ssdlab_model::output::{Kind, holds};

use crate::json::{extend, metric_value};
use crate::markup::escape;
use crate::seal::{self, Seal};
use crate::words::qualify::particulars;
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

fn named<'a>(qualification: &'a Qualification) -> impl Iterator<Item = (String, &'a Standing<'a>)> {
    names(qualification.drives.iter().map(|drive| &drive.result.review))
        .into_iter()
        .zip(&qualification.drives)
}

pub fn json(qualification: &Qualification) -> Value {
    let oddity = |oddity: &Oddity| {
        json!({
            "metric": format!("{}.{}", oddity.test.name, oddity.metric.key),
            "value": oddity.value,
            "median": oddity.median,
            "worse": oddity.is_worse(),
            "text": oddity.words(),
        })
    };
    let drive = |(name, drive): (String, &Standing)| {
        let (review, [firmware, link, health]) = (&drive.result.review, particulars(drive));
        let mut document =
            json!({ "drive": name, "simulated": review.is_simulated(), "complete": review.is_complete() });
        extend(&mut document, outcome_json(drive));
        let member = review.header.target.members.first();
        let about = json!({
            "differences": drive.oddities.iter().map(oddity).collect::<Value>(),
            "target": review.header.target.spec,
            "serial": member.and_then(|member| member.identity.serial.as_ref()),
            "firmware": firmware,
            "link": link,
            "health": health,
        });
        extend(&mut document, about);
        document
    };
    json!({ "passed": qualification.has_passed(), "drives": named(qualification).map(drive).collect::<Value>() })
}

pub(crate) fn outcome_json(drive: &Standing) -> Value {
    let limit = |judged: &Judged| {
        let value = judged.metric.map(|metric| metric_value(metric.value));
        let mut document = json!(judged.limit);
        extend(
            &mut document,
            json!({ "value": value, "verdict": judged.ruling.name(), "text": judged.words() }),
        );
        document
    };
    json!({
        "passed": drive.has_passed(),
        "limits": drive.limits.iter().map(limit).collect::<Value>(),
        "problems": each(&drive.troubles),
    })
}

/// A suite for each drive, with a case for the review as a whole and one for each limit. What could not be judged is
/// an error, and not a skipped case, which CI would let through.
pub fn junit(qualification: &Qualification) -> String {
    let mut suites = String::new();
    let mut totals = [0; 3];
    for (name, drive) in named(qualification) {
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
