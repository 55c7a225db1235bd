//! Carries a worker's messages inside its output, so that the two can never be out of order.
//!
//! A packet is a marker, four hexadecimal digits of length, and that many bytes. The marker holds a
//! random key, so neither a case nor a nested suite can forge one.

use std::fs::File;
use std::io::{self, Write};

use crate::position;

const LEAD: u8 = 0x1e;
const LENGTH_DIGITS: usize = 4;
/// A write up to this size is never mixed with another's.
const ATOMIC_WRITE: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };

fn marker(key: &str) -> Vec<u8> {
    [&[LEAD], key.as_bytes()].concat()
}

pub struct Sender {
    stream: File,
    marker: Vec<u8>,
}

impl Sender {
    pub fn new(stream: File, key: &str) -> Sender {
        Sender { stream, marker: marker(key) }
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        for chunk in bytes.chunks(ATOMIC_WRITE - self.marker.len() - LENGTH_DIGITS) {
            self.stream.write_all(&packet(&self.marker, chunk))?;
        }
        Ok(())
    }
}

fn packet(marker: &[u8], payload: &[u8]) -> Vec<u8> {
    let mut packet = Vec::with_capacity(marker.len() + LENGTH_DIGITS + payload.len());
    packet.extend_from_slice(marker);
    let _ = write!(packet, "{:04x}", payload.len());
    packet.extend_from_slice(payload);
    packet
}

pub enum Received<'a> {
    Output(&'a [u8]),
    /// One line of the packets' payloads, without its newline.
    Message(&'a str),
}

pub struct Receiver {
    marker: Vec<u8>,
    /// The end of the last chunk, if it may be the start of a packet.
    held: Vec<u8>,
    /// Payload that has no newline yet.
    message: Vec<u8>,
}

impl Receiver {
    pub fn new(key: &str) -> Receiver {
        Receiver { marker: marker(key), held: Vec::new(), message: Vec::new() }
    }

    pub fn push(&mut self, chunk: &[u8], receive: &mut dyn FnMut(Received<'_>)) {
        let mut joined = std::mem::take(&mut self.held);
        let mut rest = chunk;
        if !joined.is_empty() {
            joined.extend_from_slice(chunk);
            rest = &joined;
        }
        while !rest.is_empty() {
            let (output, from_lead) = rest.split_at(position(rest, LEAD).unwrap_or(rest.len()));
            if !output.is_empty() {
                receive(Received::Output(output));
            }
            rest = match self.packet_at(from_lead) {
                Packet::Whole { payload, after } => {
                    self.take_payload(payload, receive);
                    after
                }
                Packet::Partial => return self.held.extend_from_slice(from_lead),
                Packet::No => {
                    receive(Received::Output(&from_lead[..1]));
                    &from_lead[1..]
                }
            };
        }
    }

    fn packet_at<'a>(&self, bytes: &'a [u8]) -> Packet<'a> {
        let Some(after_marker) = bytes.strip_prefix(&self.marker[..]) else {
            return if self.marker.starts_with(bytes) { Packet::Partial } else { Packet::No };
        };
        let Some((digits, body)) = after_marker.split_at_checked(LENGTH_DIGITS) else {
            return Packet::Partial;
        };
        match str::from_utf8(digits).ok().and_then(|digits| usize::from_str_radix(digits, 16).ok())
        {
            Some(length) if length <= body.len() => {
                Packet::Whole { payload: &body[..length], after: &body[length..] }
            }
            Some(_) => Packet::Partial,
            None => Packet::No,
        }
    }

    fn take_payload(&mut self, mut payload: &[u8], receive: &mut dyn FnMut(Received<'_>)) {
        while let Some(end) = position(payload, b'\n') {
            self.message.extend_from_slice(&payload[..end]);
            receive(Received::Message(str::from_utf8(&self.message).unwrap_or_default()));
            self.message.clear();
            payload = &payload[end + 1..];
        }
        self.message.extend_from_slice(payload);
    }
}

enum Packet<'a> {
    Whole { payload: &'a [u8], after: &'a [u8] },
    Partial,
    No,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_and_messages_come_apart_however_they_are_cut() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..2000 {
            let (mut stream, mut expected) = (Vec::new(), Vec::new());
            for _ in 0..random.usize(1..8) {
                let output: &[u8] = random
                    .choice([&b""[..], b"text\n", b"\x1e", b"\x1eke", b"\x1eother0002a\n"])
                    .unwrap();
                stream.extend(
                    [
                        output,
                        &packet(&marker("key"), b"one\ntw"),
                        &packet(&marker("key"), b"o\x1e\n"),
                    ]
                    .concat(),
                );
                expected.extend([output, b"<one><two\x1e>"].concat());
            }
            let (mut receiver, mut seen) = (Receiver::new("key"), Vec::new());
            for chunk in stream.chunks(random.usize(1..20)) {
                receiver.push(chunk, &mut |received| match received {
                    Received::Output(bytes) => seen.extend(bytes),
                    Received::Message(line) => seen.extend(format!("<{line}>").bytes()),
                });
            }
            assert_eq!(seen, expected);
        }
    }
}
