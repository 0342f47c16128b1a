//! "Is this normal?": a sequential speed against what the drive's link carries and what drives of its class do.

use ssdlab_model::hardware::Identity;
use ssdlab_model::link::{Link, LinkSpeed};
use ssdlab_model::request::Op;

use super::{Class, limits, thresholds};

/// A link's signalling can be timed this much too fast, so only a speed further beyond it has outrun it.
const TIMING_ERROR: f64 = 1.05;
/// Our rule of thumb: the very best drives pass what [`LinkSpeed::mb_per_s`] gives, but by no more than this.
const BEST_OVER_USUAL: f64 = 1.07;
/// The links by which drives are sold, from the slowest.
const USUAL_LINKS: [LinkSpeed; 4] = [
    LinkSpeed::Sata { megabits: 6000 },
    LinkSpeed::Pcie { generation: 3, lanes: 4 },
    LinkSpeed::Pcie { generation: 4, lanes: 4 },
    LinkSpeed::Pcie { generation: 5, lanes: 4 },
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Expectation {
    pub op: Op,
    /// In MB/s, as are the other speeds.
    pub measured: f64,
    /// The best speed, of reads or writes, that is known to have passed the drive's link.
    fastest: f64,
    pub class: &'static Class,
    /// The slowest that the drive's data passes, where the system tells.
    pub link: Option<LinkSpeed>,
    /// The least that is normal for this class on this link.
    pub least: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fit {
    NearLimit,
    /// Among the slower drives of such a link.
    LowerRange,
    OnlyOnASlowerLink,
}

impl Expectation {
    pub fn of(drive: &Identity, op: Op, measured: f64, fastest: f64) -> Self {
        let is_own = |class: &&Class| class.interface.is_none() || class.interface == drive.interface;
        let class = thresholds().classes.iter().find(is_own).expect("the last class takes any interface");
        let link = slowest_link(drive, fastest).map(|link| link.speed);
        let of_class = if op == Op::Read { class.least_read } else { class.least_write };
        let least = link.map(LinkSpeed::mb_per_s).map_or(of_class, |carried| {
            // No drive is blamed for a slow link. Reads follow the link, but writes follow the flash.
            let of_link = if op == Op::Read { *limits().least_of_link * carried } else { 0.0 };
            of_class.min(*limits().far * carried).max(of_link)
        });
        Self { op, measured, fastest: fastest.max(measured), class, link, least }
    }

    pub fn is_slow(&self) -> bool {
        self.measured < self.least
    }

    /// The drive's link or, where that is not known, the slowest of the usual links that could carry this speed.
    pub fn yardstick(&self) -> Option<LinkSpeed> {
        let is_nvme = self.class.interface.as_deref() == Some("NVMe");
        let mut possible =
            USUAL_LINKS.into_iter().filter(|link| !is_nvme || matches!(link, LinkSpeed::Pcie { .. }));
        self.link.or_else(|| possible.find(|link| link.mb_per_s() * BEST_OVER_USUAL >= self.fastest))
    }

    pub(super) fn needs_a_slower_link(&self) -> bool {
        !self.is_slow() && self.yardstick().is_some_and(|link| self.fit(link) == Fit::OnlyOnASlowerLink)
    }

    /// How a speed that is not slow stands on its [`Self::yardstick`].
    pub fn fit(&self, link: LinkSpeed) -> Fit {
        let interface = if matches!(link, LinkSpeed::Pcie { .. }) { "NVMe" } else { "SATA" };
        let links = vec![Link { speed: link, best: None }];
        let supposed = Identity { interface: Some(interface.to_owned()), links, ..Identity::default() };
        match self.link {
            _ if self.measured >= *limits().near * link.mb_per_s() => Fit::NearLimit,
            None if Self::of(&supposed, self.op, self.measured, 0.0).is_slow() => Fit::OnlyOnASlowerLink,
            _ => Fit::LowerRange,
        }
    }
}

/// A Thunderbolt tunnel reports a link far slower than it is, so one that the drive has outrun is left out.
pub(crate) fn slowest_link(drive: &Identity, fastest: f64) -> Option<Link> {
    let real = drive.links.iter().filter(|link| link.speed.ceiling() * TIMING_ERROR >= fastest);
    real.copied().min_by(|a, b| a.speed.mb_per_s().total_cmp(&b.speed.mb_per_s()))
}
