//! What a drive is good for, and why.

use ssdlab_analysis::judge::{Grade, Obstacle, Quantity, Reading, Suitability, Trust, WeighedNeed};
use ssdlab_analysis::{Analysed, Unit};
use ssdlab_model::distinct;

use super::{Words, joined, list};

impl Words for Grade {
    fn words(&self) -> String {
        match self {
            Self::Good => "good",
            Self::Fair => "fair",
            Self::Poor => "poor",
            Self::Unknown => "unknown",
        }
        .to_owned()
    }
}

pub fn suitability(own: &Suitability, result: &Analysed) -> String {
    let title = &own.purpose.title;
    if own.grade == Grade::Unknown {
        return format!(
            "Whether it suits {title} is not known, because {}. {}",
            why_unknown(own),
            remedy(&own.lacks(), result)
        );
    }
    let mut reasons = match own.obstacle {
        Some(Obstacle::LosesData) => vec!["it loses data".to_owned()],
        Some(Obstacle::LosesFlushedData) => vec!["it lost data that it had acknowledged as safe".to_owned()],
        _ => Vec::new(),
    };
    reasons.extend(own.deciding().filter_map(reason));
    let rest = match result.power_cuts() {
        _ if !own.purpose.relies_on_flushes || own.grade == Grade::Poor => "",
        Some(cuts) if cuts.cuts > 0 => " Its endurance was not tested.",
        _ => " Its endurance and its safety in a power cut were not tested.",
    };
    format!("It is {} for {title}: {}.{rest}", own.grade.words(), reasons.join("; "))
}

/// One sentence for all the uses that are known.
pub fn sum_up(uses: &[Suitability]) -> Option<String> {
    let clause = |grade: Grade| {
        let titles: Vec<String> =
            uses.iter().filter(|own| own.grade == grade).map(|own| own.purpose.title.clone()).collect();
        (!titles.is_empty()).then(|| format!("{} for {}", grade.words(), list(titles)))
    };
    let mut clauses: Vec<String> =
        [Grade::Good, Grade::Fair, Grade::Poor].into_iter().filter_map(clause).collect();
    let last = clauses.pop()?;
    Some(if clauses.is_empty() {
        format!("It is {last}.")
    } else {
        format!("It is {}, but {last}.", clauses.join(", "))
    })
}

fn why_unknown(own: &Suitability) -> String {
    match own.obstacle {
        Some(Obstacle::NoDrive(None)) => "no drive was tested".to_owned(),
        Some(Obstacle::NoDrive(Some(layer))) => {
            format!("the tests went through {}, and not to a physical drive", layer.name())
        }
        Some(Obstacle::NotOneDrive) => "these results may be of different drives".to_owned(),
        Some(Obstacle::FailedCheck) => "it failed its check".to_owned(),
        Some(Obstacle::Unhealthy | Obstacle::LosesData | Obstacle::LosesFlushedData) => {
            "its own health data (SMART) warns of a fault".to_owned()
        }
        None => {
            let doubted: Vec<Reading> = own.deciding().filter_map(|need| need.reading).collect();
            let mut open = distinct(own.deciding().map(|need| question(need.need.quantity).to_owned()));
            open.retain(|open| doubted.iter().all(|reading| question(reading.quantity) != open));
            let missing =
                (!open.is_empty()).then(|| format!("this result does not show {}", joined(open, "or")));
            list(distinct(missing.into_iter().chain(doubted.iter().map(doubt))))
        }
    }
}

fn doubt(Reading { quantity, evidence, .. }: &Reading) -> String {
    let figure = format!("its figure for {}", question(*quantity));
    match evidence.metric.warnings.iter().find(|warning| Trust::despite(warning) != Trust::default()) {
        Some(warning) => format!("{figure} carries the warning `{}`", warning.code().name()),
        None if evidence.has_tiny_span() => format!("{figure} was measured over too small a range"),
        None => format!("{figure} was measured through a filesystem or another layer"),
    }
}

/// Names the tests that measure these.
pub(crate) fn remedy(lacks: &[Quantity], result: &Analysed) -> String {
    let header = &result.review.header;
    let named = |quantity: &Quantity| {
        let condition = match quantity {
            Quantity::IdlePower | Quantity::LoadPower if header.meter.is_none() => " (with a power meter)",
            _ if quantity.needs_whole_drive() && header.target.kind.is_file_based() => {
                " (on the whole drive)"
            }
            _ if quantity.was_cut_short(result) => " (again, and for longer)",
            _ => "",
        };
        format!("`{}`{condition}", quantity.test())
    };
    let tests = distinct(lacks.iter().map(named));
    format!("The {} {} would tell.", if tests.len() == 1 { "test" } else { "tests" }, list(tests.clone()))
}

/// It completes "This result does not show".
pub(super) fn question(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::SequentialRead => "how fast it reads large files",
        Quantity::SequentialWrite => "how fast it writes large files",
        Quantity::SmallRead => "how long a small read takes",
        Quantity::RandomRead => "how fast it serves many small reads",
        Quantity::RandomWrite => "how fast it takes small writes",
        Quantity::FlushedWrite => "how fast it commits writes to stable storage",
        Quantity::AfterCache | Quantity::LongWriteStall => "how fast it writes once its cache is full",
        Quantity::SteadyWrite | Quantity::Spread | Quantity::Stalled => {
            "how steady it stays under lasting small writes"
        }
        Quantity::IdlePower | Quantity::LoadPower => "how much power it draws",
        Quantity::Temperature | Quantity::Throttles => "whether it throttles for heat",
        Quantity::SystemStart | Quantity::BrowserStart | Quantity::OfficeWork | Quantity::SoftwareInstall => {
            "how long everyday programs keep it busy"
        }
        Quantity::GameLoad | Quantity::GameInstall => "how long a game keeps it busy",
    }
}

/// The figure and, unless the need is met, the threshold that decided.
fn reason(WeighedNeed { need, reading, grade }: &WeighedNeed) -> Option<String> {
    let Reading { quantity, value, .. } = (*reading)?;
    let shown = |value: f64| match quantity {
        Quantity::Spread => format!("±{}", Unit::Percent.display(100.0 * value)),
        _ => quantity.unit().display(value),
    };
    let figure = shown(value);
    let fact = match quantity {
        Quantity::Throttles if value > 0.0 => {
            return Some("it throttles for heat without a heatsink or airflow".to_owned());
        }
        Quantity::Throttles => "it does not throttle".to_owned(),
        Quantity::LongWriteStall | Quantity::Stalled if value == 0.0 => "it does not stall".to_owned(),
        Quantity::LongWriteStall => return Some(format!("a long write stalls for up to {figure}")),
        Quantity::Stalled => return Some(format!("lasting writes stall for {figure} in all")),
        Quantity::SequentialRead => format!("it reads large files at {figure}"),
        Quantity::SequentialWrite => format!("it writes large files at up to {figure}"),
        Quantity::SmallRead => format!("a small read takes {figure}"),
        Quantity::RandomRead => format!("small reads reach {figure}"),
        Quantity::RandomWrite => format!("small writes reach {figure}"),
        Quantity::FlushedWrite => format!("flushed writes, as a database commits them, run at {figure}"),
        Quantity::AfterCache => format!("a write that outlasts any cache runs at {figure}"),
        Quantity::SteadyWrite => format!("lasting small writes end at {figure}"),
        Quantity::Spread => format!("its speed under lasting writes varies by {figure}"),
        Quantity::IdlePower => format!("it idles at {figure}"),
        Quantity::LoadPower => format!("it draws up to {figure} under load"),
        Quantity::Temperature => format!("it reaches {figure}"),
        Quantity::SystemStart => format!("starting the system keeps it busy for {figure}"),
        Quantity::BrowserStart => format!("starting the browser keeps it busy for {figure}"),
        Quantity::OfficeWork => format!("work on office documents keeps it busy for {figure}"),
        Quantity::SoftwareInstall => format!("installing software keeps it busy for {figure}"),
        Quantity::GameLoad => format!("loading a game's level keeps it busy for {figure}"),
        Quantity::GameInstall => format!("installing a game keeps it busy for {figure}"),
    };
    let (better, worse) = if need.good > need.poor { ("more", "less") } else { ("less", "more") };
    Some(match grade {
        Grade::Fair => format!("{fact} (good is {} or {better})", shown(need.good)),
        Grade::Poor => format!("{fact} ({} or {worse} is poor)", shown(need.poor)),
        _ => fact,
    })
}
