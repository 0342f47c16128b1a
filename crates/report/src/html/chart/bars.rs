//! Horizontal bars. In the page they are a table, so that long names wrap.

use askama::Template;

use crate::flag::Flag;

#[derive(Default, Template)]
#[template(path = "report/bars.html")]
pub(in crate::html) struct Bars {
    /// Empty if nothing links to it.
    pub anchor: String,
    /// The name of the drive, if all its bars are of one.
    pub drive: String,
    pub title: String,
    /// The unit, and which way is better.
    pub subtitle: String,
    /// The heading of the values in a download.
    pub column: String,
    pub flags: Vec<Flag>,
    pub groups: Vec<BarGroup>,
    /// The value of a bar of full length, where other charts share the scale.
    pub full: f64,
}

#[derive(Default)]
pub(in crate::html) struct BarGroup {
    pub heading: String,
    pub bars: Vec<Bar>,
}

#[derive(Default, Clone)]
pub(in crate::html) struct Bar {
    pub name: String,
    pub drive: Option<usize>,
    /// The style class of its colour.
    pub class: String,
    pub value: f64,
    pub text: String,
    /// The 95% confidence interval.
    pub interval: Option<(f64, f64)>,
    pub flags: Vec<Flag>,
}

impl Bars {
    pub fn all(&self) -> impl Iterator<Item = &Bar> {
        self.groups.iter().flat_map(|group| &group.bars)
    }

    /// Moves the labels that every bar has to the caption, and fits the scale to the bars. A wild interval may take no
    /// more than a third of the room.
    pub fn finished(mut self) -> Self {
        let common = Flag::common(self.all().map(|bar| bar.flags.as_slice()));
        for bar in self.groups.iter_mut().flat_map(|group| &mut group.bars) {
            bar.flags.retain(|flag| !common.contains(flag));
        }
        self.flags.extend(common);
        let longest = self.all().map(|bar| bar.value).fold(self.full, f64::max);
        let reach = self.all().filter_map(|bar| Some(bar.interval?.1)).fold(longest, f64::max);
        Self { full: reach.min(longest * 1.5), ..self }
    }

    pub fn share(&self, value: &f64) -> f64 {
        if self.full > 0.0 { (value / self.full).clamp(0.0, 1.0) } else { 0.0 }
    }

    pub fn has_intervals(&self) -> bool {
        self.all().any(|bar| bar.interval.is_some())
    }

    fn percent(&self, value: &f64) -> String {
        format!("{:.1}%", self.share(value) * 100.0)
    }

    /// In pixels, for the value at the end of the longest bar.
    fn room(&self) -> f64 {
        (self.all().map(|bar| super::text_width(&bar.text)).fold(0.0, f64::max) * 1.1 + 6.0).round()
    }

    /// Too long to show whole before the reader asks.
    fn is_long(&self) -> bool {
        self.all().count() > 40
    }
}
