//! Whether a name and a capacity in a user's file mean the drive of a result. In doubt, they do not.

use ssdlab_model::result::Review;
use ssdlab_model::units::Bytes;

use super::Capacity;

/// A name without its case, spacing, capacity and the words that say nothing of the model.
pub(super) fn name_key(name: &str) -> String {
    let name = Capacity::split_from(name).0.to_lowercase();
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '+');
    words.filter(|word| !["ssd", "series", "simulated"].contains(word)).collect()
}

/// What a result's drive may be called, worked out once.
pub(super) struct Product {
    keys: Vec<String>,
    capacity: Option<Bytes>,
    /// More than one in an array.
    pub count: usize,
}

impl Product {
    pub fn of(review: &Review) -> Self {
        let drives = review.member_drives();
        let alike = drives
            .windows(2)
            .all(|pair| (&pair[0].model, pair[0].capacity) == (&pair[1].model, pair[1].capacity));
        let model = drives.first().and_then(|drive| drive.model.as_deref()).filter(|_| alike);
        let names = drive_label(review).into_iter().chain(model);
        let keys = names.map(name_key).filter(|key| !key.is_empty()).collect();
        Self { keys, capacity: capacity_of(review), count: drives.len().max(1) }
    }

    /// The size under which the drive is sold, if it is this one.
    pub fn sold_as(&self, key: &str, capacity: &Capacity) -> Option<Bytes> {
        capacity.size_of(self.capacity?).filter(|_| self.keys.iter().any(|own| own == key))
    }
}

/// What the label calls one drive. An array's label says that only in the form `2 × NAME in RAID 0`.
fn drive_label(review: &Review) -> Option<&str> {
    let label = review.header.label.as_str();
    match review.member_drives().len() {
        0 | 1 => Some(label),
        count => ssdlab_model::target::member_of_stripe_label(label, count),
    }
}

/// The capacity of one of a result's drives: as its label or model says, else as it reported.
pub fn capacity_of(review: &Review) -> Option<Bytes> {
    let drives = review.member_drives();
    let written = |name: &str| Capacity::split_from(name).1.map(|capacity| capacity.smallest());
    let label = drive_label(review).and_then(written);
    label.or_else(|| written(drives.first()?.model.as_ref()?)).or_else(|| drives.first()?.capacity)
}

/// The name that a drive's other capacities share, where no specifications say: its label without the capacity.
pub fn family_of(review: &Review) -> Option<String> {
    let name = Capacity::split_from(&review.header.label).0;
    (review.member_drives().len() < 2 && !name.is_empty()).then_some(name)
}
