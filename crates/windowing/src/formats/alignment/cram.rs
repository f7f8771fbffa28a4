//! CRAM records, through noodles.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use epiloom_genome::{Contig, Genome};
use epiloom_io::{Error, Result, in_waves, open_file};
use noodles::cram::io::reader::Container;
use noodles::sam::alignment::Record as _;
use noodles::{core, cram, fasta, sam};

use super::record::{Alignment, CRAM_MAGIC, NO_MAPPING_QUALITY, contigs_of, follow, zero_based};
use crate::formats::panics::contain;

/// The furthest that a read may run past the end of its contig, as on a circular one.
const MAX_OVERHANG: usize = 1 << 17;
/// The content of the container that ends a file (CRAM specification, section 9), which noodles leaves unread.
const END_BYTES: usize = 15;

pub(super) struct Records {
    path: PathBuf,
    reader: cram::io::Reader<BufReader<File>>,
    header: sam::Header,
    sequences: fasta::Repository,
}

pub(super) fn open(path: &Path, reference: Option<&Path>) -> Result<(Vec<Contig>, Records)> {
    let sequences = match reference {
        Some(reference) => fasta::Repository::new(Reference::open(reference)?),
        None => fasta::Repository::new(NoReference),
    };
    let file = open_file(path)?;
    if let Some(version @ ..3) = file.buffer().get(CRAM_MAGIC.len()) {
        let problem = format!("CRAM version {version} is not supported; convert it with samtools view -b");
        return Err(Error::file(path, problem));
    }
    let mut reader = cram::io::Reader::new(file);
    let header = contain(path, || reader.read_header().map_err(|cause| Error::io(path, cause)))?;
    Ok((contigs_of(header.reference_sequences()), Records { path: path.into(), reader, header, sequences }))
}

/// The records of a container. Each has its introns beside it.
struct Decoded {
    reads: Vec<(Alignment<'static>, Vec<Range<u64>>)>,
    is_mixed: bool,
}

impl Records {
    /// Each thread decodes whole containers.
    pub fn for_each(self, mut visit: impl FnMut(Alignment) -> Result<()> + Send) -> Result<()> {
        let Self { path, mut reader, header, sequences } = self;
        let failed = |cause| explain(&path, cause);
        let next = || {
            let mut container = Container::default();
            let bytes = contain(&path, || reader.read_container(&mut container).map_err(failed))?;
            if bytes == 0 && reader.get_mut().bytes().nth(END_BYTES).is_some() {
                return Err(Error::file(
                    &path,
                    "data follows its end; join CRAM files with samtools merge, not cat",
                ));
            }
            Ok((bytes > 0).then_some(container))
        };
        let decode = |container| contain(&path, || decode(&container, &header, &sequences).map_err(failed));
        let mut loaded = 0;
        in_waves(next, decode, |Decoded { reads, is_mixed }| {
            for (read, introns) in reads {
                // The repository keeps every sequence that it has loaded.
                if let Some(contig) = read.contig.filter(|&contig| !is_mixed && contig != loaded) {
                    loaded = contig;
                    sequences.clear();
                }
                visit(Alignment { introns: &introns, ..read })?;
            }
            Ok(())
        })
    }
}

/// Goes slice by slice, since the library's own iterator rebuilds every read's bases, which nothing here needs.
fn decode(container: &Container, header: &sam::Header, sequences: &fasta::Repository) -> io::Result<Decoded> {
    let compression = container.compression_header()?;
    let is_mixed = container.header().reference_sequence_context().is_many();
    // A slice of several contigs has no checksum to test a reference against, so it can do without one.
    let sequences = if is_mixed { fasta::Repository::new(Blank) } else { sequences.clone() };
    let (mut reads, mut introns) = (Vec::new(), Vec::new());
    for slice in container.slices() {
        let slice = slice?;
        let (core, external) = slice.decode_blocks()?;
        for record in &slice.records(sequences.clone(), header, &compression, &core, &external)? {
            let read = place(&record, header, &mut introns)?;
            reads.push((Alignment { introns: &[], ..read }, read.introns.to_vec()));
        }
    }
    Ok(Decoded { reads, is_mixed })
}

fn place<'a>(
    record: &cram::Record,
    header: &sam::Header,
    introns: &'a mut Vec<Range<u64>>,
) -> io::Result<Alignment<'a>> {
    let contig = record.reference_sequence_id(header).transpose()?;
    if contig.is_some_and(|contig| contig >= header.reference_sequences().len()) {
        return Err(io::Error::other("a read lies on a contig that the header does not list"));
    }
    let start = zero_based(record.alignment_start().transpose()?);
    Ok(Alignment {
        contig,
        start,
        end: follow(start, record.cigar().iter(), introns)?,
        introns,
        flags: record.flags()?,
        mapping_quality: record.mapping_quality().transpose()?.map_or(NO_MAPPING_QUALITY, u8::from),
        mate_start: zero_based(record.mate_alignment_start().transpose()?),
        template_length: record.template_length()?.into(),
    })
}

fn explain(path: &Path, cause: io::Error) -> Error {
    if cause.to_string().starts_with("reference sequence checksum mismatch") {
        return Error::file(path, "it was made against another reference than the one given");
    }
    Error::io(path, cause)
}

/// The sequences of a FASTA file, under any spelling of their names.
struct Reference {
    path: PathBuf,
    reader: fasta::io::IndexedReader<fasta::io::BufReader<File>>,
    genome: Genome,
}

impl Reference {
    fn open(path: &Path) -> Result<Self> {
        let failed =
            |cause| Error::file(path, format!("it cannot be read as a plain or indexed FASTA file: {cause}"));
        let mut builder = fasta::io::indexed_reader::Builder::default();
        if !path.with_added_extension("fai").exists() {
            builder = builder.set_index(fasta::fs::index(path).map_err(failed)?);
        }
        let reader = builder.build_from_path(path).map_err(failed)?;
        let records = reader.index().as_ref().iter();
        let contigs =
            records.map(|record| Contig { name: record.name().to_string(), length: record.length() });
        let genome = Genome::new(contigs.collect()).map_err(|error| Error::file(path, error.to_string()))?;
        Ok(Self { path: path.into(), reader, genome })
    }
}

impl fasta::repository::Adapter for Reference {
    fn get(&mut self, name: &[u8]) -> Option<io::Result<fasta::Record>> {
        let name = String::from_utf8_lossy(name);
        Some(match self.genome.find(&name) {
            Some(contig) => self
                .reader
                .query(&core::Region::new(&*self.genome.contigs()[contig].name, ..))
                .map(|record| {
                    // A read may hang over the end. A slice's checksum skips spaces, as it skips bases that do not exist.
                    let (bases, mut padded) = (record.sequence().len(), record.sequence().as_ref().to_vec());
                    padded.resize(bases + MAX_OVERHANG, b' ');
                    fasta::Record::new(record.definition().clone(), padded.into())
                }),
            None => Err(io::Error::other(format!("the reference {} lacks {name}", self.path.display()))),
        })
    }
}

/// Fails only when a sequence is needed: some CRAM files carry their own.
struct NoReference;

impl fasta::repository::Adapter for NoReference {
    fn get(&mut self, _name: &[u8]) -> Option<io::Result<fasta::Record>> {
        Some(Err(io::Error::other(
            "this CRAM file needs the FASTA file that it was made against: give --reference",
        )))
    }
}

/// Gives every contig a sequence of no bases.
struct Blank;

impl fasta::repository::Adapter for Blank {
    fn get(&mut self, name: &[u8]) -> Option<io::Result<fasta::Record>> {
        Some(Ok(fasta::Record::new(fasta::record::Definition::new(name, None), Default::default())))
    }
}
