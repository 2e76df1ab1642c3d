//! Reads a pipe of JSON lines in bounded memory.

use std::io;

use serde::Serialize;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

/// How much of each end of an oversized line is kept, to find out whose it was.
const END_BYTES: usize = 512;

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    Whole(Vec<u8>),
    /// A line past the limit, of which only the two ends are left.
    Oversized(String),
}

/// The next line, or `None` when the pipe has closed.
pub async fn read(pipe: &mut (impl AsyncBufRead + Unpin), limit: u64) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    let length = pipe.take(limit + 1).read_until(b'\n', &mut line).await?;
    if line.ends_with(b"\n") {
        return Ok(Some(Line::Whole(line)));
    }
    if length as u64 <= limit {
        return Ok(None);
    }
    let head = line.len().min(END_BYTES);
    loop {
        line.drain(head..line.len().saturating_sub(END_BYTES).max(head));
        if line.ends_with(b"\n") || pipe.take(1 << 16).read_until(b'\n', &mut line).await? == 0 {
            return Ok(Some(Line::Oversized(String::from_utf8_lossy(&line).into_owned())));
        }
    }
}

/// The number in `{"id":N`, with which requests and replies begin on both pipes.
pub fn leading_id(line: &str) -> Option<u64> {
    line.strip_prefix(r#"{"id":"#)?.split([',', '}']).next()?.parse().ok()
}

/// One of our messages as a line.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("our messages are plain JSON");
    line.push(b'\n');
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_oversized_line_costs_only_itself() {
        let input = format!("{{\"id\":7,{}END\nnext\ncut short", "x".repeat(300_000));
        let mut pipe = input.as_bytes();
        let Some(Line::Oversized(ends)) = read(&mut pipe, 4096).await.unwrap() else { panic!() };
        assert_eq!(leading_id(&ends), Some(7));
        assert!(ends.ends_with("END\n") && ends.len() == 2 * END_BYTES);
        assert_eq!(read(&mut pipe, 4).await.unwrap(), Some(Line::Whole(b"next\n".into())));
        assert_eq!(read(&mut pipe, 4096).await.unwrap(), None);
    }
}
