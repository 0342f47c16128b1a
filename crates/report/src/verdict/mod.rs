//! What a drive is like, whom it suits and how it stands against its rivals, as claims that each rest on figures.

mod character;
mod evidence;
mod rating;
mod rivals;
mod runs;
mod speed;
mod uses;
mod worth;

pub(crate) use character::OTHER;
pub(crate) use evidence::{Figure, Subject};
pub(crate) use rating::falls_short;
pub(crate) use speed::box_figures;

use ssdlab_analysis::{Analysed, Tone};
use ssdlab_formats::prices::PriceTable;
use ssdlab_model::result::TargetKind;

use crate::flag::Flag;
use crate::html::Extras;
use crate::lineup::Lineup;
use crate::words::Words;

#[derive(Debug, Default)]
pub struct Verdict {
    /// The few sentences to read first.
    pub lead: Vec<Claim>,
    /// What the drive is like, topic by topic.
    pub points: Vec<Claim>,
    /// Each job that it suits, as a strength, or does not, as a weakness. The topic names the job.
    pub uses: Vec<Claim>,
    /// The widest gaps first.
    pub wins: Vec<Claim>,
    pub losses: Vec<Claim>,
}

#[derive(Debug, Clone)]
pub struct Claim {
    pub topic: &'static str,
    pub tone: Tone,
    pub text: String,
    /// What it rests on, each as a test's name and a metric's key.
    pub figures: Vec<(String, String)>,
    /// The result that it names.
    pub rival: Option<usize>,
    pub(crate) flags: Vec<Flag>,
    pub(crate) links: Vec<Link>,
}

/// To the chart that shows it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Link {
    pub anchor: String,
    pub title: String,
}

impl Claim {
    fn new(topic: &'static str, tone: Tone, text: impl Into<String>) -> Self {
        Self {
            topic,
            tone,
            text: text.into(),
            figures: Vec::new(),
            rival: None,
            flags: Vec::new(),
            links: Vec::new(),
        }
    }

    fn linked(mut self, anchor: &str, title: &str) -> Self {
        let link = Link { anchor: anchor.to_owned(), title: title.to_owned() };
        if !self.links.iter().any(|known| known.title == link.title) {
            self.links.push(link);
        }
        self
    }

    fn flagged(mut self, flags: impl IntoIterator<Item = Flag>) -> Self {
        for flag in flags {
            if !flag.is_in(&self.flags) {
                self.flags.push(flag);
            }
        }
        self
    }

    /// With its labels in brackets, where there is no markup.
    pub fn plain_text(&self) -> String {
        let labels: Vec<&str> = self.flags.iter().map(|flag| flag.text.as_str()).collect();
        if labels.is_empty() { self.text.clone() } else { format!("{} [{}]", self.text, labels.join(", ")) }
    }
}

impl Verdict {
    /// Of the first result, against the others.
    pub fn of(results: &[Analysed], extras: &Extras) -> Self {
        let lineup = Lineup::new(results);
        Self::new(&lineup, 0, extras, &extras.price_tables(results))
    }

    pub(crate) fn new(lineup: &Lineup, drive: usize, extras: &Extras, prices: &[PriceTable]) -> Self {
        let result = &lineup.results[drive];
        let alone =
            |text: String| Self { lead: vec![Claim::new("", Tone::Neutral, text)], ..Self::default() };
        match (&result.check, result.data_loss()) {
            (Some(check), _) => return alone(check.words()),
            (_, Some(loss)) => return alone(format!("The drive failed. {}", loss.words())),
            _ if result.review.header.target.kind == TargetKind::Null => return Self::default(),
            _ => {}
        }
        if let Some(text) = runs::disagreement(result) {
            return alone(text);
        }
        let subject = Subject { lineup, drive };
        let uses = uses::judge(subject);
        let (wins, losses, tally) = rivals::judge(subject);
        let (shortfalls, ratings): (Vec<Claim>, Vec<Claim>) =
            rating::judge(subject, &extras.specs).into_iter().partition(|claim| claim.tone == Tone::Weakness);
        let (mut lead, traits): (Vec<Claim>, Vec<Claim>) =
            character::describe(subject).into_iter().partition(|claim| claim.topic == character::FITNESS);
        // Whoever asks about one job has not asked what else the drive is like.
        let is_of_one_job = subject.tests().count() == 1 && !lead.is_empty();
        lead.extend(speed::sequential(subject).into_iter().chain(shortfalls));
        let mut points = ratings;
        points.extend(speed::random(subject).into_iter().chain(traits));
        if lead.is_empty() && points.is_empty() {
            points = character::plain_figures(subject);
        }
        let untested = character::untested(subject)
            .filter(|_| !(is_of_one_job || (lead.is_empty() && points.is_empty())));
        lead.extend(uses::sum_up(subject, &uses).into_iter().chain(tally));
        points.extend(character::temperature(subject).into_iter().chain(worth::price(subject, prices)));
        points.extend(worth::arrays(subject).into_iter().chain(untested));
        Self { lead, points, uses, wins, losses }
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        [&self.lead, &self.points, &self.uses, &self.wins, &self.losses].into_iter().flatten()
    }
}

/// How `own` stands to another figure, in words that the other's name can follow.
fn times(own: f64, other: f64) -> String {
    let ratio = own / other;
    let rounded = |ratio: f64| {
        if ratio < 9.95 {
            format!("{ratio:.1}")
        } else {
            ssdlab_model::units::thousands(ratio.round() as u64)
        }
    };
    let percent = |share: f64| format!("{:.*}%", usize::from(share < 0.0095), share * 100.0);
    match ratio {
        2.0.. => format!("{}× that of", rounded(ratio)),
        1.0.. => format!("{} more than", percent(ratio - 1.0)),
        0.1.. => format!("{} less than", percent(1.0 - ratio)),
        _ => format!("1/{} that of", rounded(ratio.recip())),
    }
}
