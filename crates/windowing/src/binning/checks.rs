//! Refuses data that does not belong together: other chromosomes, another assembly, another window size.

use std::collections::BTreeSet;

use epiloom_genome::{BinnedContig, Contig, Genome, USUAL_WINDOWS, is_organelle, tells_window};
use epiloom_io::{Error, Result, list_some};

use super::outline::Outline;
use crate::source::{ContigId, Extent, Source};

/// Tools that extend reads write a little past a contig's end; a record that starts further out is from
/// another assembly.
const MAX_OVERHANG: u64 = 500;
/// Fewer rows than this could fit some chromosome by chance.
const MIN_TELLING_ROWS: u64 = 10_000;

/// Checks that tracks are linked by shared contigs.
pub(super) fn check_linked<'a>(
    tracks: impl IntoIterator<Item = &'a Outline>,
    names: &[String],
) -> Result<()> {
    let mut apart: Vec<&Outline> = tracks.into_iter().collect();
    let Some(&first) = apart.first() else { return Ok(()) };
    let mut linked = vec![false; names.len()];
    first.contigs.iter().for_each(|&contig| linked[contig as usize] = true);
    loop {
        let before = apart.len();
        apart.retain(|track| {
            let joins = track.contigs.iter().any(|&contig| linked[contig as usize]);
            if joins {
                track.contigs.iter().for_each(|&contig| linked[contig as usize] = true);
            }
            !joins
        });
        match apart.first() {
            None => return Ok(()),
            Some(_) if apart.len() < before => {}
            Some(other) => {
                let describe =
                    |track: &'a Outline| (&*track.label, list_contigs(track.contigs.iter().copied(), names));
                return Err(nothing_shared(describe(other), describe(first)));
            }
        }
    }
}

/// Refuses files without a header whose records fill the chromosomes of different known assemblies.
pub(super) fn check_assemblies(sources: &[&Source], names: &[String]) -> Result<()> {
    let mut known = sources.iter().filter_map(|source| {
        let extents = source.extents().into_iter().filter(|extent| extent.reach > 0);
        let reached = extents.map(|extent| Contig {
            name: names[extent.contig as usize].clone(),
            length: extent.reach.into(),
        });
        let reached: Vec<Contig> = reached.collect();
        Some((&source.label, Genome::likely_assembly(&reached).filter(|_| reached.len() > 1)?))
    });
    let Some((first, assembly)) = known.next() else { return Ok(()) };
    match known.find(|(_, other)| *other != assembly) {
        Some((second, other)) => Err(Error::Invalid(format!(
            "{first} fits the chromosomes of {assembly}, but {second} those of {other}; the tracks must be on one assembly"
        ))),
        None => Ok(()),
    }
}

/// Lists contigs by name, for a message.
pub(super) fn list_contigs(contigs: impl IntoIterator<Item = ContigId>, names: &[String]) -> String {
    list_some(contigs.into_iter().map(|contig| &names[contig as usize]).collect::<BTreeSet<_>>())
}

/// Checks a source's extent on the contig `name` against that contig's length.
pub(super) fn check_extent(
    source: &Source,
    extent: Extent,
    name: &str,
    length: u64,
    window: u32,
) -> Result<()> {
    let (window, position) = (u64::from(window), u64::from(extent.last_start));
    let rows = u64::from(extent.reach) / window;
    let binned = BinnedContig { rows, length };
    let problem = if source.is_windowed && !binned.fits(window) {
        let nearest = binned.nearest_window();
        let advice = match binned.fitting_window() {
            Some(window) => format!("a window of {window} bases would fit (--window {window})"),
            None => format!(
                "no window size fits ({nearest} comes nearest), so the file is truncated or from another \
                 assembly"
            ),
        };
        let windows = length / window;
        format!("{name} has {rows} rows, but its {length} bases make {windows} windows of {window}; {advice}")
    } else if position >= length + MAX_OVERHANG && !is_organelle(name) {
        format!(
            "it has data at {name}:{position}, but {name} has {length} bases; is it from another assembly? \
             If it is not, remove the rows that lie past the end"
        )
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!("{}: {problem}", source.label)))
}

/// Where no length is stated, refuses rows that fit a known assembly at another window size.
pub(super) fn check_window_size(source: &Source, names: &[String], window: u32) -> Result<()> {
    let rows_of = |extent: &Extent| (&*names[extent.contig as usize], u64::from(extent.reach / window));
    let rows: Vec<(&str, u64)> = source.extents().iter().map(rows_of).collect();
    if rows.iter().all(|&(_, rows)| rows < MIN_TELLING_ROWS) {
        return Ok(());
    }
    let on_assembly = |(assembly, genome): (_, Genome)| {
        let binned =
            |&(name, rows): &(&str, u64)| Some(BinnedContig { rows, length: genome.length_of(name)? });
        (assembly, Vec::from_iter(rows.iter().filter_map(binned)))
    };
    let (assemblies, window) = (Vec::from_iter(Genome::assemblies().map(on_assembly)), u64::from(window));
    let fitting = |size| Some((size, assemblies.iter().find(|(_, binned)| tells_window(binned, size))?.0));
    match [window].into_iter().chain(USUAL_WINDOWS).find_map(fitting) {
        Some((size, assembly)) if size != window => Err(Error::Invalid(format!(
            "{}: its rows fit the chromosomes of {assembly} in windows of {size} bases, not {window}; give \
             --window {size}, or else the true --chrom-sizes",
            source.label
        ))),
        _ => Ok(()),
    }
}

/// The error for two inputs, each given with its contigs, that have none in common.
pub(super) fn nothing_shared((first, own): (&str, String), (second, other): (&str, String)) -> Error {
    Error::Invalid(format!(
        "{first} and {second} share no chromosome: the first has {own}; the second has {other}"
    ))
}
