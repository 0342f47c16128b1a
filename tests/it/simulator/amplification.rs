//! The `reference` drive against the closed form.

use super::closed_form::{greedy, measured};
use crate::support::{Expect, assert_within, ssdlab};

#[test]
fn the_closed_form_gives_its_published_values() {
    for (spare, published) in [(7.37, 7.257), (14.5, 4.070), (28.0, 2.461), (100.0, 1.251)] {
        assert_within(0.1, greedy(spare), published);
    }
}

#[test]
fn write_amplification_is_within_two_percent_of_the_closed_form() {
    for spare in [7.0, 28.0, 100.0] {
        assert_within(2.0, measured(512, spare, |arguments| ssdlab(arguments).json()), greedy(spare));
    }
}
