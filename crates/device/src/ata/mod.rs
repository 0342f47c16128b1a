//! ATA commands (ACS), sent through the SCSI translation (SAT) as ATA PASS-THROUGH (16).

mod attributes;
mod erase;
mod identify;
mod pass_through;
mod statistics;
#[cfg(test)]
mod tests;

pub(super) use identify::Identify;
pub(super) use pass_through::{Reply, Transfer, Transport};

use ssdlab_model::error::Result;
use ssdlab_model::hardware::{EraseMethod, Health, Sensors};

use self::pass_through::{Command, Failure};
use super::protocol::{EraseRequest, Erasure, Protocol};

const IDENTIFY_DEVICE: u8 = 0xec;
const READ_LOG_EXT: u8 = 0x2f;
const SMART: u8 = 0xb0;
const SMART_READ_DATA: u8 = 0xd0;
const SMART_READ_THRESHOLDS: u8 = 0xd1;
const SMART_RETURN_STATUS: u8 = 0xda;
/// Every SMART command carries this in its address; a failing drive answers with the other.
const SMART_KEY: u32 = 0xc2_4f00;
const SMART_FAILING: u32 = 0x2c_f400;

type Sector = [u8; 512];

pub(super) struct Ata {
    transport: Box<dyn Transport>,
    identify: Identify,
}

impl Ata {
    /// `None` if the drive does not answer, as without root.
    pub fn connect(mut transport: Box<dyn Transport>) -> Option<Self> {
        let identify = Identify(Command::new(IDENTIFY_DEVICE).read(&mut *transport).ok()?);
        Some(Self { transport, identify })
    }

    fn identify_again(&mut self) -> Result<(), Failure> {
        self.identify = Identify(Command::new(IDENTIFY_DEVICE).read(&mut *self.transport)?);
        Ok(())
    }

    fn read_smart(&mut self, feature: u8) -> Option<Sector> {
        self.identify.has_smart().then(|| smart(feature).read(&mut *self.transport).ok())?
    }

    fn read_log(&mut self, log: u8, page: u8) -> Option<Sector> {
        let address = u32::from(page) << 8 | u32::from(log);
        let command = Command { address, is_extended: true, ..Command::new(READ_LOG_EXT) };
        self.identify.has_logs().then(|| command.read(&mut *self.transport).ok())?
    }

    fn predicts_failure(&mut self) -> bool {
        self.identify.has_smart()
            && smart(SMART_RETURN_STATUS)
                .run(&mut *self.transport)
                .is_ok_and(|at| at & !0xff == SMART_FAILING)
    }
}

fn smart(feature: u8) -> Command {
    Command { feature, address: SMART_KEY, ..Command::new(SMART) }
}

impl Protocol for Ata {
    fn health(&mut self) -> Option<Health> {
        let sector = self.identify.logical_sector();
        let standard = statistics::read(&mut |log, page| self.read_log(log, page), sector);
        let Some(data) = self.read_smart(SMART_READ_DATA) else { return standard };
        let attributes = attributes::decode(&data, self.read_smart(SMART_READ_THRESHOLDS).as_ref());
        let mut health =
            attributes.health(&self.identify.model().unwrap_or_default(), standard.unwrap_or_default());
        if self.predicts_failure() {
            health.alerts.push(Health::PREDICTS_FAILURE.into());
        }
        health.alerts.extend(attributes.alerts());
        Some(health)
    }

    fn sensors(&mut self) -> Sensors {
        let celsius =
            self.read_smart(SMART_READ_DATA).and_then(|data| attributes::decode(&data, None).celsius());
        Sensors { celsius, ..Sensors::default() }
    }

    fn erase_methods(&self) -> Vec<EraseMethod> {
        self.identify.security().is_supported.then_some(EraseMethod::AtaSecureErase).into_iter().collect()
    }

    fn erase_obstacle(&self) -> Option<&'static str> {
        self.identify.security().is_frozen.then_some(erase::FROZEN)
    }

    fn erase(&mut self, request: &EraseRequest) -> Result<Erasure> {
        erase::erase(self, request)
    }
}
