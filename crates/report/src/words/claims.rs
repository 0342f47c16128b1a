//! The sentences for the judge's claims.

use ssdlab_analysis::judge::normal::{Expectation, Fit};
use ssdlab_analysis::judge::rating::Outcome;
use ssdlab_analysis::judge::rivals::{Margin, Overall, Place, Rival};
use ssdlab_analysis::judge::{Caveat, Claim, Evidence, Quantity, Reading, Statement};
use ssdlab_analysis::{Analysed, Unit};
use ssdlab_model::link::LinkSpeed;
use ssdlab_model::rating::Rated;
use ssdlab_model::request::Op;
use ssdlab_model::result::Origin;
use ssdlab_model::units::thousands;

use super::uses::{question, remedy};
use super::{Words, counted, joined, list, speed};

/// More rivals than this are not all named in one sentence.
const MOST_NAMED: usize = 3;

/// `names` has that of each result, for a claim that names a rival.
pub fn claim(claim: &Claim, result: &Analysed, names: &[&str]) -> String {
    let figures = || claim.evidence.iter().map(|evidence| evidence.metric);
    match &claim.statement {
        Statement::LostData(loss) => format!("The drive failed. {}", loss.words()),
        Statement::Answer(answer) => super::check::in_full(answer),
        Statement::Limit(limit) => limit.words(),
        Statement::NotOneDrive { earlier, later } => format!(
            "There is no verdict, because these results may be of different drives or runs: \"{earlier}\" and \"{later}\" ran the same workload at different speeds. To get one, import a single run."
        ),
        Statement::NoDrive(layer) => format!(
            "The tests went through {}, so these are not the speeds of a physical drive.",
            layer.name()
        ),
        Statement::Sequential { readings, caveat } => sequential(readings, *caveat, result),
        Statement::SmallRequests(readings) => small_requests(readings),
        Statement::Normal(expectation) => expectation.words(),
        Statement::Finding { finding, .. } => finding.words(),
        Statement::Temperature => {
            format!("It reached {} in these tests.", claim.evidence[0].metric.display())
        }
        Statement::Figures(test) => {
            let each = figures().map(|metric| format!("{} ({})", metric.display(), metric.label)).collect();
            format!("The test \"{}\" gave {}.", test.heading(), list(each))
        }
        Statement::Untested => {
            let open =
                joined(claim.lacks.iter().map(|quantity| question(*quantity).to_owned()).collect(), "or");
            format!("This review does not show {open}. {}", remedy(&claim.lacks, result))
        }
        Statement::Rating { outcome, ratings } => rating(*outcome, ratings, &claim.evidence),
        Statement::Place(own) => place(own, claim.evidence[0], names),
        Statement::BusyBeside(own) => super::apps::busy_beside(own, names),
        Statement::Overall(standing) => overall(standing, names),
    }
}

fn sequential(readings: &[Reading], caveat: Option<Caveat>, result: &Analysed) -> String {
    let each = |reading: &Reading| {
        let verb = if reading.quantity == Quantity::SequentialRead { "reads" } else { "writes" };
        format!("{verb} at up to {}", speed(reading.value))
    };
    let speeds = list(readings.iter().map(each).collect());
    let header = &result.review.header;
    let it = if header.target.kind.is_file_based() && header.origin == Origin::Real {
        "Through a file, it"
    } else {
        "It"
    };
    match caveat {
        Some(Caveat::Doubted) => {
            format!("It seems that it {speeds}, but the audit doubts that this is the drive's own speed.")
        }
        Some(Caveat::TinySpan) => format!(
            "{it} {speeds}, but over so small a range that the drive's own memory may have served it."
        ),
        Some(Caveat::LightLoad) => {
            format!(
                "{it} {speeds} with few requests at a time. Makers rate drives with many, as the test `peak` does."
            )
        }
        Some(Caveat::InState(state)) => {
            format!("{it} {speeds} in the state \"{state}\". Makers rate empty drives.")
        }
        Some(Caveat::OnlyInCache) => {
            format!("{it} {speeds}, though it writes that fast only while its cache lasts.")
        }
        None => format!("{it} {speeds}."),
    }
}

fn small_requests(readings: &[Reading]) -> String {
    let sentence = |reading: &Reading| {
        let depth = reading.evidence.metric.meaning.requests.map_or(1, |requests| requests.depth);
        let rate = format!("{} at queue depth {depth}", Unit::Iops.display(reading.value));
        match reading.quantity {
            Quantity::SmallRead => {
                format!("A random 4 KiB read takes {} on its own.", Unit::Microseconds.display(reading.value))
            }
            Quantity::RandomRead => format!("Random reads reach {rate}."),
            _ => format!("Random writes reach {rate}."),
        }
    };
    readings.iter().map(sentence).collect::<Vec<_>>().join(" ")
}

pub(super) fn carrying(link: LinkSpeed) -> String {
    format!("{link} (about {})", speed((link.mb_per_s() / 10.0).round() * 10.0))
}

impl Words for Expectation {
    fn words(&self) -> String {
        let kind = self.class.interface.as_deref().map_or(String::new(), |name| format!("{name} "));
        let verb = self.op.name();
        let its = format!("Its {verb} speed of {}", speed(self.measured));
        if self.is_slow() {
            let on = self.link.map(|link| format!(" on {link}")).unwrap_or_default();
            let least = speed((self.least / 10.0).round() * 10.0);
            let empty = if self.op == Op::Write { " while their cache has room" } else { "" };
            let port = match (self.op, self.link, &self.class.interface) {
                (Op::Read, None, None) => " It may be a hard disk, or on a slow port.",
                (Op::Read, None, _) => " A slow port could explain it.",
                _ => "",
            };
            return format!(
                "{its} is not normal for {kind}SSDs{on}: as a rule, even the slow ones {verb} at {least} or more{empty}.{port}"
            );
        }
        let Some(link) = self.yardstick() else {
            return format!("{its} is more than one drive's link usually carries.");
        };
        let (opening, on) = match self.link {
            Some(_) => (its, format!("on its link, {}", carrying(link))),
            None => (
                format!("Its link is not known, but its {verb} speed of {}", speed(self.measured)),
                format!("on {}", carrying(link)),
            ),
        };
        let share =
            format!("It is {:.0}% of what that link carries.", 100.0 * self.measured / link.mb_per_s());
        match self.fit(link) {
            Fit::NearLimit => format!("{opening} is normal for a good drive {on}."),
            Fit::LowerRange => format!("{opening} is normal only for the slower SSDs {on}. {share}"),
            Fit::OnlyOnASlowerLink => format!(
                "{opening} would be too low for an SSD {on}. {share} It is normal only on a slower link."
            ),
        }
    }
}

fn rating(outcome: Outcome, ratings: &[&Rated], evidence: &[Evidence]) -> String {
    let each = |(rated, Evidence { metric, .. }): (&&Rated, &Evidence)| {
        let share = metric.as_number().filter(|_| rated.unit != Unit::Watts);
        let share = share.map(|value| format!(", {:.0}%", 100.0 * value / rated.value)).unwrap_or_default();
        format!(
            "{} ({} against {}{share})",
            rated.label.to_lowercase(),
            metric.display(),
            rated.unit.display(rated.value)
        )
    };
    let all = list(ratings.iter().zip(evidence).map(each).collect());
    match outcome {
        Outcome::Short => format!("It misses its rating in {all}."),
        Outcome::Doubted => format!("The audit doubts the figures for its rating in {all}."),
        Outcome::Unlike => {
            format!("It did not reach its rating in {all}, but only the test `peak` measures as makers do.")
        }
        Outcome::Met => format!("It meets its rating, to within a tenth, in {all}."),
    }
}

/// The best rival, and the one to which the margin is clear if that is another.
fn place(place: &Place, Evidence { test, metric }: Evidence, names: &[&str]) -> String {
    let margin = |rival: &Rival| {
        // The labels of the line are those of the drive's own figure.
        let codes = rival.metric.codes().into_iter().map(|code| code.name().to_owned());
        let warned = Some(list(codes.collect())).filter(|codes| !codes.is_empty());
        let warned = warned.map(|codes| format!(", marked {codes}")).unwrap_or_default();
        let named = format!("{} ({}{warned})", names[rival.drive], rival.metric.display());
        match metric.as_number().zip(rival.metric.as_number()).filter(|_| rival.advantage.is_some()) {
            _ if rival.is_level() => format!("level with {named}"),
            Some((own, theirs)) => format!("{} {named}", times(own, theirs)),
            None => format!("{} {named}", if rival.is_ahead { "behind" } else { "ahead of" }),
        }
    };
    let best = &place.rivals[0];
    let clear = place.leads().or(place.trails()).filter(|clear| clear.drive != best.drive);
    let margins = list([best].into_iter().chain(clear).map(margin).collect());
    let rank = format!("{} of {}", ordinal(place.rank()), place.drives());
    // A label such as "Write speed, best run" is the same in every row of a benchmark.
    let is_named = metric.label.to_lowercase().contains(&test.heading().to_lowercase());
    let row = if is_named { String::new() } else { format!(" ({})", test.heading()) };
    format!("{}{row} is {}, {rank}: {margins}.", metric.label, metric.display())
}

fn overall(Overall { margins, figures, left_out }: &Overall, names: &[&str]) -> String {
    if margins.is_empty() {
        return "No other result here has a key speed that was measured under the same conditions, and without a warning that puts it in doubt.".to_owned();
    }
    let (ahead, joint) = ahead_and_joint(margins);
    let is_named =
        |index: &usize| margins.len() <= MOST_NAMED || [0, ahead.saturating_sub(1), ahead].contains(index);
    let each = |margin: &Margin| {
        let pace = match margin.ratio {
            _ if margin.is_level() => "level with".to_owned(),
            ratio @ 1.95.. => format!("{}× as fast as", rounded(ratio)),
            ratio @ 1.0.. => format!("{} faster than", percent(ratio - 1.0)),
            ratio => format!("{} as fast as", percent(ratio)),
        };
        format!("{pace} {}", names[margin.drive])
    };
    let named = list((0..margins.len()).filter(is_named).map(|index| each(&margins[index])).collect());
    let basis = match figures {
        1 => "the one key speed that they share".to_owned(),
        _ => format!("the median of the {figures} key speeds that they share"),
    };
    let unsure = (0..margins.len())
        .filter(is_named)
        .map(|index| &margins[index])
        .filter(|margin| !margin.is_clear && !margin.is_level());
    let unsure = list(unsure.map(|margin| names[margin.drive].to_owned()).collect());
    let sentences = [
        Some(format!(
            "Among the {} drives tested alike, it comes {joint}{}.",
            margins.len() + 1,
            ordinal(ahead + 1)
        )),
        Some(format!("By {basis}, it is {named}.")),
        (!unsure.is_empty())
            .then(|| format!("The margin to {unsure} may be noise, which only repeats could rule out.")),
        (*left_out > 0).then(|| {
            format!(
                "That leaves out {}, for want of like figures.",
                counted(*left_out as u64, "other result")
            )
        }),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn ahead_and_joint(margins: &[Margin]) -> (usize, &'static str) {
    let ahead = margins.iter().filter(|margin| margin.ratio < 1.0 && !margin.is_level()).count();
    (ahead, if margins.iter().any(Margin::is_level) { "joint " } else { "" })
}

/// Such as `joint 2nd of 5`, if it has rivals that were tested alike.
pub fn overall_place(Overall { margins, .. }: &Overall) -> Option<String> {
    let (ahead, joint) = ahead_and_joint(margins);
    (!margins.is_empty()).then(|| format!("{joint}{} of {}", ordinal(ahead + 1), margins.len() + 1))
}

/// Such as `2nd of 5, level with 1 other`.
impl Words for Place<'_> {
    fn words(&self) -> String {
        let level = match self.rivals.iter().filter(|rival| rival.is_level()).count() {
            0 => String::new(),
            count => format!(", level with {}", counted(count as u64, "other")),
        };
        format!("{} of {}{level}", ordinal(self.rank()), self.drives())
    }
}

fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

fn rounded(ratio: f64) -> String {
    if ratio < 9.95 { format!("{ratio:.1}") } else { thousands(ratio.round() as u64) }
}

fn percent(share: f64) -> String {
    format!("{:.*}%", usize::from(share < 0.0095), share * 100.0)
}

/// How `own` stands to another figure, in words that the other's name can follow.
pub(crate) fn times(own: f64, other: f64) -> String {
    match own / other {
        ratio @ 1.95.. => format!("{}× that of", rounded(ratio)),
        ratio @ 1.0.. => format!("{} more than", percent(ratio - 1.0)),
        ratio @ 0.1.. => format!("{} less than", percent(1.0 - ratio)),
        ratio => format!("1/{} that of", rounded(ratio.recip())),
    }
}
