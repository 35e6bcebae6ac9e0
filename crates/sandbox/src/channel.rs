//! Messages between a worker and its parent: a length, then that many bytes.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, PoisonError};

/// A worker's line to its parent. Threads may share it.
pub struct Channel {
    socket: UnixStream,
    sending: Mutex<()>,
}

impl Channel {
    pub(crate) fn new(socket: UnixStream) -> Self {
        Self { socket, sending: Mutex::new(()) }
    }

    /// Sends messages, with no other thread's between them.
    pub fn send(&self, messages: &[&[u8]]) -> io::Result<()> {
        self.send_through(&self.socket, messages)
    }

    /// Waits for the parent's next message.
    pub fn receive(&self) -> io::Result<Vec<u8>> {
        receive(&self.socket, u64::MAX)
    }

    pub(crate) fn socket(&self) -> &UnixStream {
        &self.socket
    }

    pub(crate) fn send_through(&self, to: impl Write, messages: &[&[u8]]) -> io::Result<()> {
        let _turn = self.sending.lock().unwrap_or_else(PoisonError::into_inner);
        // Small messages leave together and wake the reader once. Large ones are not copied.
        let mut to = io::BufWriter::new(to);
        for message in messages {
            to.write_all(&(message.len() as u64).to_le_bytes())?;
            to.write_all(message)?;
        }
        to.flush()
    }
}

/// Fails with [`io::ErrorKind::FileTooLarge`] before it reads a message of over `most` bytes.
pub(crate) fn receive(mut from: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let length = Some(u64::from_le_bytes(length)).filter(|length| *length <= most);
    let length = length.and_then(|length| usize::try_from(length).ok());
    let mut message = vec![0; length.ok_or(io::ErrorKind::FileTooLarge)?];
    from.read_exact(&mut message)?;
    Ok(message)
}
