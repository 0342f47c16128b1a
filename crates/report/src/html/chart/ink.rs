//! Where a plot's curves run, so that a label can keep off them.

use super::labels::{HEIGHT, LINE, MEDIUM, NARROWEST, Place, WIDTH};
use super::plot::Stroke;

const COLUMNS: usize = 100;
const ROWS: usize = 70;

/// A coarse grid over the plot, from the bottom left, row by row.
#[derive(Clone)]
pub(super) struct Ink(Vec<bool>);

impl Default for Ink {
    fn default() -> Self {
        Self(vec![false; COLUMNS * ROWS])
    }
}

fn cell(share: f64, cells: usize) -> usize {
    ((share * cells as f64) as usize).min(cells - 1)
}

impl Ink {
    /// The places are shares of the axes.
    pub fn add(&mut self, places: &[(f64, f64)], stroke: Stroke) {
        let is_joined = matches!(stroke, Stroke::Line | Stroke::Beads);
        for (index, to) in places.iter().enumerate() {
            let from = if is_joined { &places[index.saturating_sub(1)] } else { to };
            let steps = ((to.0 - from.0).hypot(to.1 - from.1) * COLUMNS as f64) as u32 + 1;
            for part in (1..=steps).map(|step| f64::from(step) / f64::from(steps)) {
                let (x, y) = (from.0 + (to.0 - from.0) * part, from.1 + (to.1 - from.1) * part);
                self.0[cell(y, ROWS) * COLUMNS + cell(x, COLUMNS)] = true;
            }
        }
    }

    /// The share of a label's box that is inked, summed over the widths that a plot may have.
    pub fn under(&self, label: &Place) -> f64 {
        let [bottom, top] = [0.55, -0.55].map(|side| cell(1.0 - (label.middle + side * LINE) / HEIGHT, ROWS));
        let share = |plot: f64| {
            let [left, right] =
                [0.0, label.width].map(|side| cell((label.left(plot) + side) / plot, COLUMNS));
            let cells = (bottom..=top).flat_map(|row| &self.0[row * COLUMNS..][left..=right]);
            cells.clone().filter(|inked| **inked).count() as f64 / cells.count() as f64
        };
        [NARROWEST, MEDIUM, WIDTH].map(share).iter().sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_inks_the_way_between_its_points() {
        let (mut line, mut dots) = (Ink::default(), Ink::default());
        line.add(&[(0.0, 0.0), (1.0, 1.0)], Stroke::Beads);
        dots.add(&[(0.0, 0.0), (1.0, 1.0)], Stroke::Dots);
        let [middle, corner] =
            [(0.5, HEIGHT / 2.0), (0.0, LINE)].map(|(x, middle)| Place { x, middle, width: 80.0 });
        assert!(line.under(&middle) > 0.0);
        assert_eq!((line.under(&corner), dots.under(&middle)), (0.0, 0.0));
    }
}
