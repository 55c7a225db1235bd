//! Where the system cannot say what a program waits for, only its silence can.

use std::error::Error;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use portable_pty::MasterPty;

use super::activity::{Activity, SILENCE};

pub struct Watch {
    _master: Box<dyn MasterPty + Send>,
    chunks: Receiver<Vec<u8>>,
}

impl Watch {
    pub fn open(master: Box<dyn MasterPty + Send>) -> Result<Watch, Box<dyn Error>> {
        let (mut reader, (sender, chunks)) = (master.try_clone_reader()?, mpsc::channel());
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
        Ok(Watch { _master: master, chunks })
    }

    /// Empty if there is nothing. After an exit, the thread may still hold the last of the output.
    pub fn read(&mut self, has_exited: bool) -> io::Result<Vec<u8>> {
        Ok(self
            .chunks
            .recv_timeout(if has_exited { SILENCE } else { Duration::ZERO })
            .unwrap_or_default())
    }

    pub(super) fn activity(&self, _pid: Option<u32>) -> Activity {
        Activity::Waiting(SILENCE)
    }
}
