//! Whether the port, the cable and the layers above let the drive do what it can.

use ssdlab_model::hardware::Layer;
use ssdlab_model::link::{Link, LinkSpeed};

use super::{Answer, Case, Point, Unknown, Verdict, speed};
use crate::judge::{limits, normal};

pub(super) fn slowest_link(case: &Case) -> Option<Link> {
    normal::slowest_link(case.drive, speed::fastest(case).unwrap_or(0.0))
}

pub(super) fn answer(case: &Case, answer: &mut Answer) {
    let drive = case.drive;
    match (drive.links.first(), slowest_link(case)) {
        (Some(own), Some(slowest)) => link(case, *own, slowest, answer),
        (Some(own), None) => answer.remark(Point::Unknown(Unknown::LinkOutrun(own.speed))),
        (None, _) => answer.remark(Point::Unknown(if case.is_report() {
            Unknown::LinkNotInReport
        } else {
            Unknown::NoLink
        })),
    }
    match drive.driver.as_deref() {
        Some("uas") => answer.remark(Point::Uas(true)),
        Some("usb-storage") => answer.say(Verdict::Doubt, Point::Uas(false)),
        _ => {}
    }
    if let Some(count @ 1..) = case.request.health.as_ref().and_then(|health| health.link_errors) {
        answer.remark(Point::CableErrors(count));
    }
    let is_encrypted = case.review.header.target.has_layer(Layer::Encryption);
    match drive.supports_trim {
        _ if drive.is_trim_blocked => answer.say(Verdict::Doubt, Point::TrimBlocked { is_encrypted }),
        Some(false) if case.is_physical() && !drive.is_virtual() => {
            answer.say(Verdict::Doubt, Point::Trim(false))
        }
        Some(true) => answer.remark(Point::Trim(true)),
        _ => {}
    }
}

fn link(case: &Case, own: Link, slowest: Link, answer: &mut Answer) {
    let (speed, best) = (slowest.speed, own.best.unwrap_or(own.speed));
    answer.measure("link_mb_per_s", Some(speed.mb_per_s().round()));
    match speed {
        LinkSpeed::Usb { megabits: ..=480 } => answer.say(Verdict::Doubt, Point::Usb2(speed)),
        // Four lanes of one generation carry nearly what two of the next do.
        _ if speed.mb_per_s() < *limits().near * best.mb_per_s() => {
            answer.say(Verdict::Doubt, Point::PortIsLimit { slowest: speed, best, is_above: slowest != own });
        }
        _ => {
            let is_reached =
                speed::fastest(case).is_some_and(|measured| measured >= *limits().near * speed.mb_per_s());
            let rated = case.request.claims.read_mb_per_s;
            let is_too_slow = rated.is_some_and(|rated| speed.mb_per_s() < *limits().near * rated);
            answer.say(
                if is_too_slow { Verdict::Doubt } else { Verdict::Pass },
                Point::Link { speed, is_reached, is_too_slow },
            );
        }
    }
}
