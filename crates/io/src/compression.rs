//! Opens plain, gzip and bgzip files alike.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, GzipParts, Result, bgzf};

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// Opens a file, refusing one of zero bytes and a BGZF file that lacks its end.
pub fn open_file(path: &Path) -> Result<BufReader<File>> {
    let failed = |cause| Error::io(path, cause);
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(failed)?);
    let head = file.fill_buf().map_err(failed)?;
    if head.is_empty() {
        return Err(Error::file(path, "the file is empty (zero bytes)"));
    }
    // BGZF is written in whole blocks, so a killed writer leaves valid gzip: only the marker tells.
    if bgzf::starts_block(head) && path.is_file() && !ends_with(path, bgzf::END).map_err(failed)? {
        let problem = "it lacks bgzip's end marker, so it is truncated or has plain gzip appended; copy or make it again";
        return Err(Error::file(path, problem));
    }
    Ok(file)
}

/// Opens a file's content, decompressed if it is gzip or bgzip.
pub fn open_content(path: &Path) -> Result<Box<dyn Read + Send>> {
    let file = open_file(path)?;
    Ok(if bgzf::starts_block(file.buffer()) {
        Box::new(bgzf::Reader::new(GzipParts::new(file)))
    } else if file.buffer().starts_with(GZIP_MAGIC) {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    })
}

/// Opens a plain, gzip or bgzip file as text, without its byte-order mark. UTF-16 becomes UTF-8.
pub fn open_text(path: &Path) -> Result<Box<dyn Read + Send>> {
    Ok(Box::new(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(open_content(path)?),
    ))
}

/// The first four bytes of a file's content, which tell the binary formats apart.
pub fn read_head(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    open_content(path)?.take(4).read_to_end(&mut head).map_err(|cause| Error::io(path, cause))?;
    Ok(head)
}

/// Whether the file's last bytes are `marker`.
pub fn ends_with(path: &Path, marker: &[u8]) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(marker.len() as u64);
    file.seek(SeekFrom::Start(start))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    Ok(tail == marker)
}
