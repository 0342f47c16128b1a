//! A drive's assessment, put into words and laid out for a page or a terminal, with the labels and links of its figures.

pub(crate) mod glance;
mod worth;

use ssdlab_analysis::judge::glance::{Character, Readability};
use ssdlab_analysis::judge::{self, Claim, Evidence, Grade, Statement, Suitability, Topic};
use ssdlab_analysis::{Analysed, Tone};
use ssdlab_formats::prices::PriceTable;

use crate::flag::Flag;
use crate::html::{Extras, chart_anchor};
use crate::lineup::Lineup;
use crate::words::{self, Words, headline};
use glance::Glance;

/// The topic of a finding that has none of its own.
pub(crate) const OTHER: &str = "Also";

#[derive(Debug, Default)]
pub struct Summary {
    /// The few sentences to read first.
    pub lead: Vec<Line>,
    /// What the drive is like, topic by topic.
    pub points: Vec<Line>,
    /// One for each use, or none if the result is not of a kind to tell.
    pub uses: Vec<Line>,
    /// The key figures in which it leads its rivals, and those in which it trails them.
    pub leads: Vec<Line>,
    pub trails: Vec<Line>,
    /// The first screen, which holds all of the lead.
    pub(crate) glance: Glance,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub topic: &'static str,
    pub tone: Tone,
    pub text: String,
    pub(crate) flags: Vec<Flag>,
    pub(crate) links: Vec<Link>,
}

/// To the chart that shows it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Link {
    pub anchor: String,
    pub title: String,
    /// The figure that the chart is to show, as in `write-cache.cache_bytes`.
    pub figure: Option<String>,
}

/// The drive that is judged, among the others.
#[derive(Clone, Copy)]
struct Subject<'a> {
    lineup: &'a Lineup<'a>,
    drive: usize,
}

impl Line {
    fn new(topic: &'static str, tone: Tone, text: String) -> Self {
        Self { topic, tone, text, flags: Vec::new(), links: Vec::new() }
    }

    fn linked(self, anchor: &str, title: &str) -> Self {
        self.with_link(Link { anchor: anchor.to_owned(), title: title.to_owned(), figure: None })
    }

    fn with_link(mut self, link: Link) -> Self {
        if !self.links.iter().any(|known| known.title == link.title) {
            self.links.push(link);
        }
        self
    }

    fn flagged(mut self, flags: impl IntoIterator<Item = Flag>) -> Self {
        Flag::add_new(&mut self.flags, flags);
        self
    }

    /// With its labels in brackets, where there is no markup.
    pub fn plain_text(&self) -> String {
        let labels: Vec<&str> = self.flags.iter().map(|flag| flag.text.as_str()).collect();
        if labels.is_empty() { self.text.clone() } else { format!("{} [{}]", self.text, labels.join(", ")) }
    }
}

impl Summary {
    /// Of the first result, against the others.
    pub fn of(results: &[Analysed], extras: &Extras) -> Self {
        Self::new(&Lineup::reviewing(results, extras.reviewed), 0, extras, &extras.price_tables(results))
    }

    pub(crate) fn new(lineup: &Lineup, drive: usize, extras: &Extras, prices: &[PriceTable]) -> Self {
        let (subject, result) = (Subject { lineup, drive }, &lineup.results[drive]);
        // A check's answers and the user's limits each have a table of their own.
        if let Some(check) = &result.check {
            let (lead, glance) = (
                vec![Line::new("", Tone::Neutral, check.words())],
                Glance::of("SSD check", headline::of_check(check)),
            );
            return Self { lead, glance, points: subject.history(), ..Self::default() };
        }
        let judge::Assessment { mut claims, uses } = judge::assess(result);
        claims.retain(|claim| !matches!(claim.statement, Statement::Limit(_)));
        if let Some(readability) = Readability::of(result) {
            let is_told = |claim: &&Claim| matches!(claim.statement, Statement::Finding { finding, .. } if headline::is_of_readability(finding));
            let lead = claims.iter().filter(is_told).map(|claim| subject.line(claim)).collect();
            return Self {
                lead,
                glance: Glance::of("SSD scan", headline::of_scan(result, readability)),
                ..Self::default()
            };
        }
        let of_cuts = words::power_cut::headline(result).filter(|_| result.data_loss().is_none());
        if let Some(headline) = of_cuts.clone().filter(|_| !judge::is_meant_as_review(result)) {
            let lead = claims.iter().map(|claim| subject.line(claim)).collect();
            return Self { lead, glance: Glance::of("SSD power-cut test", headline), ..Self::default() };
        }
        if let [] | [Claim { statement: Statement::LostData(_) | Statement::NotOneDrive { .. }, .. }] =
            &claims[..]
        {
            let lead: Vec<Line> = claims.iter().map(|claim| subject.line(claim)).collect();
            let glance = match result.data_loss() {
                Some(loss) => Glance::of(REVIEW, headline::of_lost_data(loss)),
                None => Glance { lines: lead.clone(), ..Glance::of(REVIEW, Default::default()) },
            };
            return Self { lead, glance, ..Self::default() };
        }
        let ratings = extras.specs.find(&result.review).map_or(&[][..], |(_, model)| &model.rated);
        let against_rivals = judge::rivals::claims(lineup.results, drive, |test| lineup.likeness(test));
        let (mut summary, mut overall, mut untested) = (Self::default(), Vec::new(), Vec::new());
        let mut beside_rivals = Vec::new();
        for claim in judge::rating::claims(result, ratings).iter().chain(&claims).chain(&against_rivals) {
            let list = match (&claim.statement, claim.tone) {
                (Statement::BusyBeside(_), _) => &mut beside_rivals,
                (Statement::Place(_), Tone::Strength) => &mut summary.leads,
                (Statement::Place(_), _) => &mut summary.trails,
                (Statement::Overall(_), _) => &mut overall,
                (Statement::Untested, _) => &mut untested,
                (
                    Statement::Sequential { .. }
                    | Statement::NoDrive(_)
                    | Statement::Finding { topic: Topic::Answer, .. },
                    _,
                )
                | (Statement::Rating { .. } | Statement::Normal(_), Tone::Weakness) => &mut summary.lead,
                _ => &mut summary.points,
            };
            list.push(subject.line(claim));
        }
        let after_programs =
            summary.points.iter().rposition(|line| line.topic == PROGRAMS).map_or(0, |last| last + 1);
        summary.points.splice(after_programs..after_programs, beside_rivals);
        // The speeds come before what they fall short of.
        summary.lead.sort_by_key(|line| line.topic == RATING);
        // Whoever asks about one program, or whether all can be read, has not asked what else the drive suits.
        let has_answer = claims.iter().any(|claim| claim.topic() == Some(Topic::Answer));
        let is_any_known = uses.iter().any(|own| own.grade != Grade::Unknown);
        let uses = if judge::is_meant_as_review(result) || (is_any_known && !has_answer) {
            uses
        } else {
            Vec::new()
        };
        summary.uses = uses.iter().map(|own| subject.use_line(own)).collect();
        let character = Character::of(result, &claims);
        summary.glance = Glance::of_review(subject, &summary, &character, &uses, &against_rivals);
        if let Some(headline) = of_cuts {
            summary.glance.lines.retain(|line| line.text != headline.reasons.join(" "));
            summary.glance.headline = headline;
        }
        let known = summary.uses.iter().filter(|line| line.tone != Tone::Inconclusive);
        let flags: Vec<Flag> =
            known.flat_map(|line| line.flags.clone()).filter(|flag| flag.kind != "caution").collect();
        let sum_up = words::uses::sum_up(&uses).map(|text| Line::new("Uses", Tone::Neutral, text));
        summary.lead.extend(
            sum_up.map(|line| line.flagged(flags).linked("uses", "What it suits")).into_iter().chain(overall),
        );
        summary.points.extend(
            worth::price(subject, prices)
                .into_iter()
                .chain(worth::arrays(subject))
                .chain(subject.history())
                .chain(untested),
        );
        summary
    }

    /// The answer with the sentences that follow it, for where there is no room for more.
    pub fn headline(&self, result: &Analysed) -> headline::Headline {
        let mut headline = self.glance.headline.clone();
        headline.reasons.extend(self.glance.lines.iter().map(Line::plain_text).chain(words::cuts(result)));
        if headline.title.is_empty() {
            "The review has ended".clone_into(&mut headline.title);
        }
        headline
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        [&self.lead, &self.points, &self.uses, &self.leads, &self.trails].into_iter().flatten()
    }
}

const REVIEW: &str = "SSD review";
pub(crate) const OVER_TIME: &str = "Over time";
const NO_DRIVE: &str = "No drive";
const ANSWER: &str = "Answer";
const PROGRAMS: &str = "Real programs";
const RATING: &str = "Against the box";

fn topic(claim: &Claim) -> &'static str {
    match claim.statement {
        Statement::Sequential { .. } => "Speed",
        Statement::NoDrive(_) => NO_DRIVE,
        Statement::Finding { topic: Topic::Answer, .. } => ANSWER,
        Statement::Normal(_) => "For its kind",
        Statement::SmallRequests(_) => "Small requests",
        Statement::Finding { topic: Topic::Programs, .. } => PROGRAMS,
        Statement::BusyBeside(_) => "Beside its rivals",
        Statement::Finding { topic: Topic::Cache, .. } => "After the cache",
        Statement::Finding { topic: Topic::Steadiness, .. } => "Steadiness",
        Statement::Finding { topic: Topic::Heat, .. } | Statement::Temperature => "Heat",
        Statement::Finding { topic: Topic::Power, .. } => "Power",
        Statement::Finding { topic: Topic::Flushes, .. } => "Flushes",
        Statement::Finding { topic: Topic::ReadSpeed, .. } => "Read speed",
        Statement::Finding { .. } if matches!(claim.tone, Tone::Strength | Tone::Weakness) => OTHER,
        Statement::Finding { .. } => "Findings",
        Statement::Figures(_) => "Figures",
        Statement::Untested => "Not tested",
        Statement::Rating { .. } => RATING,
        Statement::Place(_) if claim.tone == Tone::Strength => "Ahead",
        Statement::Place(_) => "Behind",
        _ => "",
    }
}

impl Subject<'_> {
    fn line(self, claim: &Claim) -> Line {
        let names: Vec<&str> = self.lineup.drives.iter().map(|drive| drive.name.as_str()).collect();
        let text = words::claims::claim(claim, &self.lineup.results[self.drive], &names);
        let line = Line::new(topic(claim), claim.tone, text);
        let line = match &claim.statement {
            Statement::Rating { .. } => line.linked("hardware", "Rated against measured"),
            Statement::Overall(_) => line.linked("bench", "Bench"),
            Statement::Finding { test, .. } => {
                // With no figure of its own, it shares all the doubts of its test.
                let warnings = if claim.evidence.is_empty() { &test.warnings[..] } else { &[] };
                self.charted(line, &test.name, claim.evidence.first().map(|evidence| evidence.metric))
                    .flagged(self.lineup.labels(test).into_iter().chain(Flag::warnings(warnings)))
            }
            Statement::Place(place) => {
                let clear = place.leads().or(place.trails());
                line.flagged(
                    clear.filter(|rival| rival.difference.basis.is_none()).map(|_| Flag::no_error_bar()),
                )
            }
            _ => line,
        };
        self.resting_on(line, &claim.evidence)
    }

    fn history(self) -> Vec<Line> {
        let own = self
            .lineup
            .histories
            .iter()
            .filter(|history| history.visits.iter().any(|visit| visit.drive == self.drive));
        let line = |(tone, text)| Line::new(OVER_TIME, tone, text).linked("history", "History");
        own.flat_map(words::history::sentences).map(line).collect()
    }

    fn use_line(self, own: &Suitability) -> Line {
        let text = words::uses::suitability(own, &self.lineup.results[self.drive]);
        self.resting_on(Line::new("", own.grade.tone(), text), &own.evidence())
    }

    /// Takes on the figures' labels, warnings and charts.
    fn resting_on(self, line: Line, evidence: &[Evidence]) -> Line {
        evidence.iter().fold(line, |line, Evidence { test, metric }| {
            self.charted(line, &test.name, Some(metric))
                .flagged(self.lineup.labels(test).into_iter().chain(Flag::warnings(&metric.warnings)))
        })
    }

    fn charted(self, line: Line, name: &str, metric: Option<&ssdlab_analysis::Metric>) -> Line {
        match self.lineup.tests_of(self.drive).find(|(_, entry)| entry.test.name == name) {
            Some((test, entry)) => line.with_link(Link {
                anchor: chart_anchor(test, entry, metric),
                title: test.title().to_owned(),
                figure: metric.map(|metric| format!("{name}.{}", metric.key)),
            }),
            None => line,
        }
    }
}
