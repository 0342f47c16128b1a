//! Wraps an ATA command in a SCSI one, and finds the drive's own status in the answer.

use std::fmt::{self, Display};
use std::io;
use std::time::Duration;

use super::Sector;

pub(crate) enum Transfer<'a> {
    None,
    FromDrive(&'a mut Sector),
    ToDrive(&'a Sector),
}

pub(crate) struct Reply {
    /// The SCSI status: 0 is good.
    pub status: u8,
    pub sense: Vec<u8>,
}

pub(crate) trait Transport: Send {
    fn send(&mut self, block: [u8; 16], transfer: Transfer, timeout: Duration) -> io::Result<Reply>;
}

#[derive(Debug)]
pub(super) enum Failure {
    /// The drive's status and error registers.
    Drive {
        status: u8,
        error: u8,
    },
    Adapter {
        status: u8,
        sense_key: u8,
    },
    System(io::Error),
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drive { status, error } => {
                write!(f, "the drive aborted the command (status {status:#04x}, error {error:#04x})")
            }
            Self::Adapter { status, sense_key } => {
                write!(f, "the command was rejected (SCSI status {status:#04x}, sense key {sense_key:#x})")
            }
            Self::System(cause) => cause.fmt(f),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Command {
    pub code: u8,
    pub feature: u8,
    /// The low 24 bits of the LBA field.
    pub address: u32,
    /// Whether it is a 48-bit command.
    pub is_extended: bool,
    pub timeout: Duration,
}

impl Command {
    pub fn new(code: u8) -> Self {
        Self { code, feature: 0, address: 0, is_extended: false, timeout: Duration::from_secs(30) }
    }

    /// Returns the address with which the drive answered.
    pub fn run(self, transport: &mut dyn Transport) -> Result<u32, Failure> {
        self.send(transport, Transfer::None)
    }

    pub fn read(self, transport: &mut dyn Transport) -> Result<Sector, Failure> {
        let mut sector = [0; 512];
        self.send(transport, Transfer::FromDrive(&mut sector)).map(|_| sector)
    }

    pub fn write(self, transport: &mut dyn Transport, sector: &Sector) -> Result<(), Failure> {
        self.send(transport, Transfer::ToDrive(sector)).map(drop)
    }

    fn send(self, transport: &mut dyn Transport, transfer: Transfer) -> Result<u32, Failure> {
        // The flags ask for the registers back, or say that `count` sectors move, and which way.
        let (protocol, flags, count) = match transfer {
            Transfer::None => (3, 0x20, 0),
            Transfer::FromDrive(_) => (4, 0x0e, 1),
            Transfer::ToDrive(_) => (5, 0x06, 1),
        };
        let protocol = protocol << 1 | u8::from(self.is_extended);
        let [low, middle, high, _] = self.address.to_le_bytes();
        let block = [
            0x85,
            protocol,
            flags,
            0,
            self.feature,
            0,
            count,
            0,
            low,
            0,
            middle,
            0,
            high,
            0x40,
            self.code,
            0,
        ];
        outcome(&transport.send(block, transfer, self.timeout).map_err(Failure::System)?)
    }
}

/// The call succeeds even when the drive aborts the command: only the sense data tells.
fn outcome(reply: &Reply) -> Result<u32, Failure> {
    const ERROR_OR_FAULT: u8 = 0x21;
    const CHECK_CONDITION: u8 = 2;
    let byte = |at: usize| reply.sense.get(at).copied().unwrap_or(0);
    // Where the error, the status and the three address bytes are, in each format of sense data.
    let (sense_key, places) = match byte(0) & 0x7f {
        0x72 | 0x73 => (byte(1) & 0xf, (byte(8) == 0x09).then_some([11, 21, 15, 17, 19])),
        0x70 | 0x71 => (byte(2) & 0xf, Some([3, 4, 9, 10, 11])),
        _ => (0, None),
    };
    let [error, status, low, middle, high] = places.map_or([0; 5], |places| places.map(byte));
    let only_informs =
        sense_key <= 1 && (reply.status == 0 || reply.status == CHECK_CONDITION && places.is_some());
    if status & ERROR_OR_FAULT != 0 {
        Err(Failure::Drive { status, error })
    } else if only_informs {
        Ok(u32::from_le_bytes([low, middle, high, 0]))
    } else {
        Err(Failure::Adapter { status: reply.status, sense_key })
    }
}
