//! Standard output, which its reader may close.

use std::io::{self, ErrorKind, Write};

/// Drops what is written once the reader has gone, as `head` does. That is no error, and no reason to stop a command
/// that also writes files.
pub struct Stdout;

fn unless_closed<T>(result: io::Result<T>, dropped: T) -> io::Result<T> {
    result.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(dropped) } else { Err(error) })
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush(), ())
    }
}
