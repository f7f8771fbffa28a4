//! Places the windows of binarized files, which do not state their size, on their chromosomes.

use std::num::NonZeroU32;
use std::path::Path;

use epiloom_genome::{BinnedContig, telling_window};
use epiloom_io::list_some;

use super::calls::Chain;
use crate::files::assembly::Lengths;
use crate::files::matrices::grouped;
use crate::files::segmentation::Placement;
use crate::{Error, Result};

/// How windows become coordinates.
pub struct Coordinates {
    pub window: NonZeroU32,
    pub lengths: Option<Lengths>,
    /// Whether files named `CHR.0`, `CHR.1`, ... are the parts of one chromosome.
    pub split_rows: bool,
}

/// The windows that one cell has of a chromosome whose length is known.
struct Extent<'a> {
    chromosome: &'a str,
    path: &'a Path,
    binned: BinnedContig,
}

impl Coordinates {
    /// Puts one cell's chains in the order of the output, and checks them against the lengths.
    pub fn place<'a>(&self, chains: &[&'a Chain]) -> Result<Vec<(&'a Chain, Placement<'a>)>> {
        let parts = chains.iter().map(|&chain| Ok((self.chromosome_and_part(chain)?, chain)));
        let (mut placed, mut extents) = (Vec::new(), Vec::new());
        for mut parts in grouped(parts.collect::<Result<Vec<_>>>()?, |((chromosome, _), _)| *chromosome) {
            parts.sort_by_key(|((_, part), _)| *part);
            let (chromosome, path) = (parts[0].0.0, &parts[0].1.file.path);
            let rows = parts.iter().map(|(_, chain)| chain.windows() as u64).sum();
            let length = self.length_of(chromosome, path)?;
            extents.extend(length.map(|length| Extent {
                chromosome,
                path,
                binned: BinnedContig { rows, length },
            }));
            for (expected, ((_, part), chain)) in parts.into_iter().enumerate() {
                if part != expected {
                    return Err(Error::file(
                        &chain.file.path,
                        format!("{chromosome}.{expected} is missing before it"),
                    ));
                }
                let limit = length.unwrap_or(u64::MAX);
                placed.push((chain, Placement { part: &chain.file.header.contig, chromosome, limit }));
            }
        }
        self.lengths.iter().try_for_each(|lengths| self.check(&extents, lengths))?;
        Ok(placed)
    }

    /// Lengths that the user gave must be filled. Of an assembly's, the data may be an excerpt.
    fn check(&self, extents: &[Extent], Lengths { source, is_given, .. }: &Lengths) -> Result<()> {
        let (window, source) = (u64::from(self.window.get()), source.display());
        let telling = telling_window(&Vec::from_iter(extents.iter().map(|extent| extent.binned)));
        if !is_given
            && let Some(misfit) = extents.iter().find(|extent| !extent.binned.fits(window))
            && let Some(right) = telling.filter(|&right| right != window)
        {
            let found = format!("its bins fit {source} at {right} bases, not {window}");
            return Err(Error::file(
                misfit.path,
                format!("{found}; give -b {right}, or the true lengths with -l"),
            ));
        }
        let is_wrong =
            |Extent { binned, .. }: &&Extent| binned.overruns(window) || *is_given && !binned.fits(window);
        let Some(Extent { chromosome, path, binned }) = extents.iter().find(is_wrong) else { return Ok(()) };
        let advice =
            match telling.or_else(|| binned.fitting_window()).filter(|&right| *is_given && right != window) {
                Some(right) => format!("bins of {right} bases would fit (-b {right})"),
                None if binned.overruns(window) => {
                    "check -b, or give the lengths of the right assembly with -l".into()
                }
                None => "the file is truncated, or from another assembly".into(),
            };
        let found = format!("{chromosome} has {} bins of {window} bases", binned.rows);
        Err(Error::file(path, format!("{found}, but {source} gives it {} bases; {advice}", binned.length)))
    }

    /// What to say if the lengths are those of none of the chromosomes, so that nothing is checked.
    pub fn warning_on_names(&self, chains: &[Chain]) -> Option<String> {
        let Lengths { genome, source, .. } = self.lengths.as_ref()?;
        let is_known =
            |chain| self.chromosome_and_part(chain).is_ok_and(|(name, _)| genome.find(name).is_some());
        (!chains.iter().any(is_known)).then(|| {
            format!(
                "{} has none of the chromosomes {}, so the bin size is not checked and the segments are not clipped; \
                 give their lengths with -l, or add -splitrows if they are parts",
                source.display(),
                list_some(chains.iter().map(|chain| &chain.file.header.contig))
            )
        })
    }

    fn chromosome_and_part<'a>(&self, chain: &'a Chain) -> Result<(&'a str, usize)> {
        let name = &chain.file.header.contig;
        if !self.split_rows {
            return Ok((name, 0));
        }
        name.rsplit_once('.')
            .and_then(|(chromosome, part)| Some((chromosome, part.parse().ok()?)))
            .ok_or_else(|| {
                Error::file(
                    &chain.file.path,
                    format!("-splitrows expects a chromosome such as chr1.0, found {name}"),
                )
            })
    }

    fn length_of(&self, chromosome: &str, path: &Path) -> Result<Option<u64>> {
        let Some(Lengths { genome, source, is_given }) = &self.lengths else { return Ok(None) };
        match genome.length_of(chromosome) {
            None if *is_given => {
                let problem =
                    format!("it lacks {chromosome}, which {} holds; add its length", path.display());
                Err(Error::file(source, problem))
            }
            length => Ok(length),
        }
    }
}
