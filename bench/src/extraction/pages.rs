//! A folder of saved pages, and a server for them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};

use anyhow::Context;
use flate2::read::GzDecoder;

pub(crate) struct Page {
    pub(crate) name: String,
    pub(crate) source: Vec<u8>,
    /// The main content, as HTML.
    pub(crate) expected: Option<Vec<u8>>,
}

/// Finds `NAME/source.html`, `NAME.source.html` and `NAME.html`, gzipped or not. The first two come
/// with an `expected.html` that is named likewise.
pub(crate) fn load(folder: &Path) -> anyhow::Result<Vec<Page>> {
    let entries = folder
        .read_dir()
        .with_context(|| format!("cannot list {}", folder.display()))?;
    let mut pages = Vec::new();
    for entry in entries {
        let file = entry?.file_name().to_string_lossy().into_owned();
        let file = file.trim_end_matches(".gz");
        let (name, source, expected) = match file.strip_suffix(".source.html") {
            Some(name) => (name, file.to_owned(), Some(format!("{name}.expected.html"))),
            None if folder.join(file).is_dir() => (
                file,
                format!("{file}/source.html"),
                Some(format!("{file}/expected.html")),
            ),
            None if file.ends_with(".html") && !file.ends_with(".expected.html") => {
                (file.trim_end_matches(".html"), file.to_owned(), None)
            }
            None => continue,
        };
        let expected = expected.map(|file| read(folder.join(file))).transpose()?;
        pages.push(Page {
            name: name.to_owned(),
            source: read(folder.join(source))?,
            expected,
        });
    }
    pages.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(pages)
}

fn read(path: PathBuf) -> anyhow::Result<Vec<u8>> {
    let bytes = std::fs::read(&path).or_else(|_| {
        let mut bytes = Vec::new();
        GzDecoder::new(std::fs::File::open(path.with_added_extension("gz"))?)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    });
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

/// Serves each page's source on loopback, at `/INDEX`, until the program ends.
pub(crate) fn serve(pages: &[Page]) -> anyhow::Result<SocketAddr> {
    let sources: Vec<_> = pages.iter().map(|page| page.source.clone()).collect();
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            // A failure here shows as a failed call.
            let _ = answer(stream, &sources);
        }
    });
    Ok(address)
}

fn answer(mut stream: TcpStream, sources: &[Vec<u8>]) -> Option<()> {
    let head: Vec<_> = BufReader::new(&stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let source = sources.get(
        head.first()?
            .split(['/', ' '])
            .nth(2)?
            .parse::<usize>()
            .ok()?,
    )?;
    // Saved pages are UTF-8, whatever their `<meta>` still says.
    let head =
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nConnection: close\r\n\r\n";
    stream.write_all(&[&head[..], source].concat()).ok()
}
