//! What the drive does while the host leaves it alone: folding, collecting, then saving power.

use super::{Ssd, Time, later};

impl Ssd {
    /// Lives through the time up to `now`, and returns how long the drive would then take to wake.
    #[inline]
    pub(super) fn catch_up(&mut self, now: Time) -> Time {
        let active = self.profile.idle_watts + self.profile.active_watts;
        if now <= self.busy_until {
            self.heat.draw(active, now);
            return 0.0;
        }
        self.heat.draw(active, self.busy_until);
        self.rest(now)
    }

    fn rest(&mut self, now: Time) -> Time {
        let (idle_watts, active_watts) = (self.profile.idle_watts, self.profile.active_watts);
        let chores_start = self.busy_until + self.profile.idle_delay.0 as f64;
        if now > chores_start && self.map.has_chores() {
            self.heat.draw(idle_watts, chores_start);
            self.do_chores(chores_start, now);
        }
        self.heat.draw(idle_watts + active_watts, self.chores_until.min(now));

        let mut states = self.profile.power_states();
        states.sort_by_key(|state| state.after);
        let quiet_since = later(self.busy_until, self.chores_until);
        let (mut watts, mut wake) = (idle_watts, 0.0);
        for state in states {
            let entered = quiet_since + state.after.0 as f64;
            if entered <= now {
                self.heat.draw(watts, entered);
                (watts, wake) = (state.watts, state.wake.0 as f64);
            }
        }
        self.heat.draw(watts, now);
        wake
    }

    /// The last chore may outlast `now`, and then delays the host.
    fn do_chores(&mut self, start: Time, now: Time) {
        let watts = self.profile.idle_watts + self.profile.active_watts;
        self.chores_until = later(self.chores_until, start);
        while self.chores_until < now
            && let Some(work) = self.map.do_chore()
        {
            self.heat.draw(watts, self.chores_until);
            self.flash.slowdown = 1.0 / self.throttle();
            let effort = self.account(work);
            self.chores_until = self.flash.occupy(self.chores_until, effort);
            self.heat.spend(std::mem::take(&mut self.flash.effort) * self.profile.die_watts);
        }
    }
}
