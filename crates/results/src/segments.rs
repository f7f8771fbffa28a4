//! Decoding one sample into its BED file, and its posteriors on request.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use epiloom_chromatin::Class;
use epiloom_hmm_core::{Cutting, Matrix, Piece, Seam, in_pieces};
use epiloom_hybrid::{Labeller, Model, Worker};
use epiloom_io::{AtomicFile, Progress, folder_of, write_files};
use epiloom_signal::Dataset;
use epiloom_windowing::Layout;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::summary::{read_json, write_json};
use crate::elements::{Element, ElementFinder};
use crate::marked_share::{MarkedSums, SAMPLED_WINDOWS};
use crate::{Error, Legend, Result, SampleFiles, SampleSummary, StateTotal};

/// Scores in a piece, so that the memory of a thread does not grow with the states.
const PIECE_SCORES: usize = 1 << 18;

/// Windows with one row of the legend.
struct Run {
    windows: Range<usize>,
    row: usize,
    summed_confidence: f64,
}

/// BED lines, with the segments and bases of each legend row.
#[derive(Default)]
struct Lines {
    text: Vec<u8>,
    totals: Vec<(u64, u64)>,
}

/// A decoded piece. Its first and last runs may continue in its neighbours; the rest is already text.
struct Decoded {
    first: Run,
    rest: Option<(Lines, Run)>,
    posteriors: Vec<u8>,
    marked: MarkedSums,
    elements: Vec<Element>,
}

struct Formatter<'a> {
    layout: &'a Layout,
    legend: &'a Legend,
    colours: Vec<String>,
}

/// Writes a sample's files in `folder`, unless an interrupted run has, and returns its summary.
pub fn annotate(
    (dataset, sample): (&Dataset, usize),
    (model, labeller): (&Model, &Labeller<'_>),
    (folder, files): (&Path, &SampleFiles),
    progress: &dyn Progress,
) -> Result<SampleSummary> {
    let receipt = folder.join(format!("{sample}.summary"));
    if receipt.exists() {
        return read_json(&receipt);
    }
    let (store, legend) = (dataset.store(), Legend::new(model));
    let (reader, spans, kin) = (
        dataset.reader_for(sample, model, labeller.device())?,
        dataset.annotated_spans(sample, &model.tracks)?,
        legend.kin(),
    );
    let colours =
        legend.rows.iter().map(|row| row.label.colour.map(|part| part.to_string()).join(",")).collect();
    let format = Formatter { layout: store.layout(), legend: &legend, colours };
    let finder = ElementFinder::new(model);
    let stage = format!("Decoding {}", store.samples()[sample].name);
    let n_windows: usize = spans.iter().map(Range::len).sum();
    progress.stage(&stage, Some(n_windows as u64));

    let decode = |(worker, rows): &mut (Worker, Vec<f32>), piece: &Piece| -> Result<(Decoded, Seam)> {
        reader.read(piece.context.clone(), rows)?;
        let wanted = Vec::from_iter(
            piece.seam_rows().into_iter().chain(files.posteriors.iter().map(|_| piece.own_rows())),
        );
        let labelled = labeller.label_for(worker, (rows, piece.context.start), &wanted, None)?;
        let (confidence, own) = (labelled.confidence(&kin), piece.own_rows());
        let mut start = own.start;
        let same_row =
            |a: &u16, b: &u16| a == b || legend.row_of[usize::from(*a)] == legend.row_of[usize::from(*b)];
        let mut runs = labelled.states[own].chunk_by(same_row).map(|states| {
            let rows = start..start + states.len();
            start = rows.end;
            let windows = piece.context.start + rows.start..piece.context.start + rows.end;
            Run {
                windows,
                row: legend.row_of[usize::from(states[0])],
                summed_confidence: confidence[rows].iter().sum::<f32>().into(),
            }
        });
        let (first, mut lines) = (runs.next().expect("a piece has a window"), Lines::default());
        let last = runs.reduce(|run, next| (format.segment(&run, &mut lines), next).1);
        let posteriors = if files.posteriors.is_some() {
            format.posteriors(piece, labelled.posteriors)
        } else {
            Vec::new()
        };
        let seam =
            Seam::of_path(piece, &labelled.states).and(Seam::of_posteriors(piece, labelled.posteriors));
        // The start of every piece is an even sample.
        let sampled = piece.windows.len().div_ceil(n_windows.div_ceil(SAMPLED_WINDOWS));
        let is_marked = labelled.states[piece.own_rows()]
            .iter()
            .map(|&state| model.states[usize::from(state)].label.class != Class::Quiescent);
        let marked =
            MarkedSums::of((store, sample), piece.windows.start..piece.windows.start + sampled, is_marked)?;
        let elements = finder.find(piece, &labelled.states, rows);
        Ok((Decoded { first, rest: last.map(|last| (lines, last)), posteriors, marked, elements }, seam))
    };

    let path = folder.join(&files.segments);
    let mut bed =
        BedWriter { format: &format, file: AtomicFile::create(&path)?, lines: Lines::default(), open: None };
    let mut table =
        files.posteriors.as_ref().map(|name| AtomicFile::create(folder.join(name))).transpose()?;
    let mut append = |bytes: &[u8]| {
        table.as_mut().map_or(Ok(()), |file| file.write_all(bytes).map_err(Error::io(file.path())))
    };
    append(&format.posteriors_header())?;
    let stride = model.segmenter.stride();
    let margin = (Cutting::default().margin + model.segmenter.reach()).next_multiple_of(stride);
    let length = (PIECE_SCORES / model.states.len().max(16)).max(16 * margin).next_multiple_of(stride);
    let cutting = Cutting { length, margin };
    let (mut marked, mut elements) = (MarkedSums::default(), Vec::new());
    in_pieces(
        &spans,
        cutting,
        || (labeller.worker(), Vec::new()),
        decode,
        |piece, decoded| {
            append(&decoded.posteriors)?;
            marked.add(&decoded.marked);
            progress.advance(piece.windows.len() as u64);
            let continues_span = piece.windows.start > spans[piece.chain].start;
            Element::append(&mut elements, &decoded.elements, continues_span);
            bed.add(decoded, continues_span).map_err(Error::io(&path))
        },
    )?;
    bed.close_before(store.layout().n_windows()).map_err(Error::io(&path))?;
    bed.file.commit()?;
    table.map(AtomicFile::commit).transpose()?;
    write_files(
        folder,
        &Vec::from_iter(
            files.elements.clone().into_iter().zip(Element::ranked_beds(elements, store.layout())),
        ),
    )?;
    let sketch = folder.join(&files.sketch);
    std::fs::create_dir_all(folder_of(&sketch)).map_err(Error::io(&sketch))?;
    store.write_sketch(sample, &sketch)?;

    bed.lines.totals.resize(legend.rows.len(), (0, 0));
    let totals = legend.rows.iter().zip(bed.lines.totals);
    let states = totals
        .map(|(row, (segments, bases))| StateTotal { name: row.label.name.clone(), segments, bases })
        .collect();
    let summary = SampleSummary {
        name: store.samples()[sample].name.clone(),
        tracks: dataset.verdicts(sample, &model.tracks)?,
        states,
        in_marked_states: marked.shares(store, sample),
    };
    write_json(&receipt, &summary)?;
    Ok(summary)
}

/// Joins the pieces' runs, and fills what lies between the spans with no data.
struct BedWriter<'a> {
    format: &'a Formatter<'a>,
    file: AtomicFile,
    /// The totals so far; its text is only a buffer.
    lines: Lines,
    /// The last run, which the next piece may continue.
    open: Option<Run>,
}

impl BedWriter<'_> {
    fn add(&mut self, decoded: Decoded, continues_span: bool) -> std::io::Result<()> {
        match &mut self.open {
            Some(open) if continues_span && open.row == decoded.first.row => {
                open.windows.end = decoded.first.windows.end;
                open.summed_confidence += decoded.first.summed_confidence;
            }
            _ => {
                self.close_before(decoded.first.windows.start)?;
                self.open = Some(decoded.first);
            }
        }
        if let Some((lines, last)) = decoded.rest {
            self.close_before(0)?;
            self.file.write_all(&lines.text)?;
            self.lines.totals.resize(self.format.legend.rows.len(), (0, 0));
            for (total, (segments, bases)) in self.lines.totals.iter_mut().zip(lines.totals) {
                *total = (total.0 + segments, total.1 + bases);
            }
            self.open = Some(last);
        }
        Ok(())
    }

    /// Writes the open run, and then no data up to window `next` if that lies further on.
    fn close_before(&mut self, next: usize) -> std::io::Result<()> {
        let written = self.open.as_ref().map_or(0, |open| open.windows.end);
        let gaps = (written < next).then(|| self.format.layout.split(written..next)).into_iter().flatten();
        let gaps = gaps.map(|windows| Run {
            windows,
            row: self.format.legend.no_data_row(),
            summed_confidence: 0.0,
        });
        self.lines.text.clear();
        self.open.take().into_iter().chain(gaps).for_each(|run| self.format.segment(&run, &mut self.lines));
        self.file.write_all(&self.lines.text)
    }
}

impl Formatter<'_> {
    fn segment(&self, run: &Run, lines: &mut Lines) {
        let region = self.layout.region_of(run.windows.clone());
        let score = (1000.0 * run.summed_confidence / run.windows.len() as f64).round().min(1000.0) as u32;
        let (mut start, mut end, mut number) =
            (itoa::Buffer::new(), itoa::Buffer::new(), itoa::Buffer::new());
        let (start, end) = (start.format(region.start), end.format(region.end));
        let (contig, name) =
            (&self.layout.genome().contigs()[region.contig].name, &self.legend.rows[run.row].label.name);
        for field in [contig, start, end, name, number.format(score), ".", start, end, &self.colours[run.row]]
        {
            lines.text.extend_from_slice(field.as_bytes());
            lines.text.push(b'\t');
        }
        *lines.text.last_mut().expect("a line was written") = b'\n';
        lines.totals.resize(self.legend.rows.len(), (0, 0));
        let total = &mut lines.totals[run.row];
        *total = (total.0 + 1, total.1 + region.len());
    }

    fn posteriors_header(&self) -> Vec<u8> {
        let names = self.legend.rows[..self.legend.no_data_row()].iter().map(|row| row.label.name.as_str());
        gzip(
            (["#chrom", "start", "end"].into_iter().chain(names).collect::<Vec<_>>().join("\t") + "\n")
                .as_bytes(),
        )
    }

    /// A gzip member of its own, so that every thread compresses.
    fn posteriors(&self, piece: &Piece, posteriors: &Matrix) -> Vec<u8> {
        let (mut text, mut merged) = (Vec::new(), vec![0.0; self.legend.no_data_row()]);
        for (window, t) in piece.windows.clone().zip(piece.own_rows()) {
            let region = self.layout.region_of(window..window + 1);
            let contig = &self.layout.genome().contigs()[region.contig].name;
            write!(text, "{contig}\t{}\t{}", region.start, region.end).expect("memory takes any write");
            merged.fill(0.0);
            posteriors.row(t).iter().zip(&self.legend.row_of).for_each(|(p, &row)| merged[row] += p);
            for p in &merged {
                match (p * 1e4 + 0.5) as u32 {
                    0 => text.extend_from_slice(b"\t0"),
                    10_000.. => text.extend_from_slice(b"\t1"),
                    n => text.extend(
                        b"\t0."
                            .iter()
                            .copied()
                            .chain([1000, 100, 10, 1].map(|unit| b'0' + (n / unit % 10) as u8)),
                    ),
                }
            }
            text.push(b'\n');
        }
        gzip(&text)
    }
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(text).and_then(|()| encoder.finish()).expect("memory takes any write")
}
