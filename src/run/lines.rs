//! Cuts a stream of chunks into lines, in bounded memory.

/// A longer line is handed over in pieces, of which only the last ends in a newline.
const MAX_LINE: usize = 4 << 20;

#[derive(Default)]
pub struct Lines {
    partial: Vec<u8>,
}

impl Lines {
    pub fn push(&mut self, mut chunk: &[u8], on_line: &mut dyn FnMut(&[u8])) {
        while let Some(newline) = memchr::memchr(b'\n', chunk) {
            let (line, rest) = chunk.split_at(newline + 1);
            if self.partial.is_empty() {
                on_line(line);
            } else {
                self.partial.extend_from_slice(line);
                self.flush(on_line);
            }
            chunk = rest;
        }
        self.partial.extend_from_slice(chunk);
        if self.partial.len() > MAX_LINE {
            self.flush(on_line);
        }
    }

    /// The line that has no newline yet.
    pub fn partial(&self) -> &[u8] {
        &self.partial
    }

    pub fn flush(&mut self, on_line: &mut dyn FnMut(&[u8])) {
        if !self.partial.is_empty() {
            on_line(&self.partial);
            self.partial.clear();
        }
    }
}
