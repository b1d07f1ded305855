//! Decodes gzip and deflate. reqwest stops after gzip's first member, and knows neither `x-gzip` nor bare deflate.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::{Arc, Weak};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

const GZIP_START: u8 = 0x1f;

#[derive(Clone, Copy)]
pub(super) enum Coding {
    Gzip,
    Deflate,
}

impl Coding {
    pub(super) fn named(name: &str) -> Option<Self> {
        match &*name.to_ascii_lowercase() {
            "gzip" | "x-gzip" => Some(Self::Gzip),
            "deflate" => Some(Self::Deflate),
            _ => None,
        }
    }

    /// Up to `limit` bytes, off the async threads. Input that `is_cut` need not end properly.
    pub(super) async fn decode(self, input: Vec<u8>, is_cut: bool, limit: usize) -> io::Result<Vec<u8>> {
        let waiting = Arc::new(());
        let caller = Arc::downgrade(&waiting);
        let job = move || {
            let mut output = Vec::new();
            match self.decode_into(Source { rest: &input, caller }, &mut output, limit) {
                Err(error) if !(is_cut && error.kind() == io::ErrorKind::UnexpectedEof) => Err(error),
                _ => Ok(output),
            }
        };
        tokio::task::spawn_blocking(job).await?
    }

    fn decode_into(self, source: Source<'_>, output: &mut Vec<u8>, limit: usize) -> io::Result<()> {
        // Returns whether there is room for more.
        let mut append = |decoder: &mut dyn Read| {
            decoder.take((limit - output.len()) as u64).read_to_end(output).map(|_| output.len() < limit)
        };
        let (start, mut input) = (source.rest, BufReader::new(source));
        match self {
            _ if start.is_empty() => {}
            // Like browsers, this ignores what follows the last member.
            Self::Gzip => {
                while append(&mut GzDecoder::new(&mut input))? && input.fill_buf()?.first() == Some(&GZIP_START) {}
            }
            Self::Deflate if has_zlib_header(start) => _ = append(&mut ZlibDecoder::new(input))?,
            Self::Deflate => _ = append(&mut DeflateDecoder::new(input))?,
        }
        Ok(())
    }
}

/// The method and the check bits of RFC 1950.
fn has_zlib_header(bytes: &[u8]) -> bool {
    matches!(*bytes, [method, flags, ..] if method & 0x8f == 8 && u16::from_be_bytes([method, flags]) % 31 == 0)
}

/// Fails once nobody waits for the result, since much input may give no output at all.
struct Source<'a> {
    rest: &'a [u8],
    caller: Weak<()>,
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.caller.strong_count() > 0 { self.rest.read(buffer) } else { Err(io::ErrorKind::TimedOut.into()) }
    }
}
