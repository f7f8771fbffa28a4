//! What `LearnModel` adds to each segmentation: browser tracks and enrichments.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use epiloom_eval::Annotation;

use super::flags::PictureFlags;
use crate::console::Console;
use crate::enrichment::neighborhood::Neighborhood;
use crate::enrichment::overlap::{self, Overlap};
use crate::enrichment::{Measured, Segmentation};
use crate::files::assembly::{Lengths, usual_folders};
use crate::files::browser::Tracks;
use crate::files::folders::{existing, files_tagged, name_of};
use crate::files::labels::{Listing, StateNames};
use crate::files::output::{inside, suffixed};
use crate::files::segmentation::{Wanted, segments_path};
use crate::report::Scale;
use crate::{ModelFile, Result};

#[derive(clap::Args)]
pub struct ReportFlags {
    /// A folder with a subfolder of interval files for each assembly [default: ChromHMM's COORDS]
    #[arg(short = 'u')]
    coorddir: Option<PathBuf>,
    /// A folder with a subfolder of anchor files for each assembly [default: ChromHMM's ANCHORFILES]
    #[arg(short = 'v')]
    anchorfiledir: Option<PathBuf>,
    /// Write no browser tracks
    #[arg(long)]
    nobrowser: bool,
    /// Write the browser tracks without their track and browser lines
    #[arg(long)]
    nobrowserheader: bool,
    /// Measure no enrichments
    #[arg(long)]
    noenrich: bool,
    /// Do not open the report in a browser (always so)
    #[arg(long)]
    noautoopen: bool,
}

/// The annotation files, found before training starts.
pub struct Describer<'a> {
    wanted: Wanted<'a>,
    writes_tracks: bool,
    has_headers: bool,
    intervals: Vec<PathBuf>,
    anchors: Vec<PathBuf>,
}

impl ReportFlags {
    /// The lengths of the assembly's chromosomes, if they can be found.
    pub fn lengths_of(&self, assembly: &str) -> Result<Option<Lengths>> {
        let given: Vec<&Path> =
            [&self.coorddir, &self.anchorfiledir].into_iter().filter_map(Option::as_deref).collect();
        Lengths::of_assembly(assembly, &given)
    }

    pub fn prepare<'a>(
        &self,
        wanted: Wanted<'a>,
        assembly: &str,
        console: &mut Console,
    ) -> Result<Describer<'a>> {
        let mut find = |given: &Option<PathBuf>, usual: &str, flag: &str, kind: &str| {
            if self.noenrich {
                return Ok(Vec::new());
            }
            let folders = match given {
                Some(folder) => vec![existing(folder.clone())?],
                None => usual_folders(usual).collect(),
            };
            match folders.iter().map(|folder| folder.join(assembly)).find(|folder| folder.is_dir()) {
                Some(folder) => files_tagged(&folder, ""),
                None => {
                    console.warn(format!(
                        "the {kind} enrichments are skipped: {flag} must name a folder, such as ChromHMM's \
                         {usual}, that has the subfolder {assembly}"
                    ));
                    Ok(Vec::new())
                }
            }
        };
        Ok(Describer {
            wanted,
            writes_tracks: !self.nobrowser,
            has_headers: !self.nobrowserheader,
            intervals: find(&self.coorddir, "COORDS", "-u", "overlap")?,
            anchors: find(&self.anchorfiledir, "ANCHORFILES", "-v", "neighborhood")?,
        })
    }
}

impl Describer<'_> {
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        self.intervals.iter().chain(&self.anchors)
    }

    /// Describes the segments written for `cell`, and returns the files written.
    ///
    /// An annotation that cannot be used is named and left out: it must not cost the user a trained model.
    pub fn describe(
        &self,
        cell: &str,
        model: &ModelFile,
        bin: NonZeroU32,
        pictures: &PictureFlags,
        console: &mut Console,
    ) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        if !self.writes_tracks && self.intervals.is_empty() && self.anchors.is_empty() {
            return Ok(written);
        }
        let (path, name) = (segments_path(self.wanted, cell)?, format!("{cell}_{}", self.wanted.tag));
        let prefix = inside(self.wanted.folder, &name)?;
        let (annotation, names) = (Annotation::read(&path)?, StateNames::default());
        if self.writes_tracks {
            let listing = Listing::of(annotation.states(), &names, false, console);
            let mut tracks = Tracks::new(&annotation, &listing, &name, model.n_states(), &BTreeMap::new());
            tracks.has_headers = self.has_headers;
            written.extend(tracks.write(&prefix, self.wanted.gzip)?);
        }

        let segmentation = Segmentation::new(annotation, &path, bin, (&names, false), console)?;
        let mut enrichments = Vec::new();
        let Measured { bases, found } = Overlap::PLAIN.measure(&segmentation, &self.intervals)?;
        for (file, enrichment) in self.intervals.iter().zip(found) {
            match enrichment {
                Ok(enrichment) => enrichments.push((name_of(file), enrichment)),
                Err(error) => console.warn(format!("left out of the enrichments of {cell}: {error}")),
            }
        }
        if !enrichments.is_empty() {
            let table =
                overlap::table(&segmentation, &format!("Fold enrichment in {name}"), &bases, &enrichments);
            written
                .extend(table.write(&suffixed(&prefix, "_overlap", false), pictures.style(Scale::Column))?);
        }
        let stem_of = |file: &PathBuf| name_of(file).split('.').next().unwrap_or_default().to_owned();
        for file in &self.anchors {
            // Files with one stem would replace each other's tables.
            let is_shared = self.anchors.iter().any(|other| other != file && stem_of(other) == stem_of(file));
            let stem = if is_shared { name_of(file) } else { stem_of(file) };
            match Neighborhood::PLAIN.table(
                &segmentation,
                file,
                &format!("Fold enrichment in {name} around {stem}"),
                console,
            ) {
                Ok(table) => {
                    let prefix = suffixed(&prefix, &format!("_{stem}_neighborhood"), false);
                    written.extend(table.write(&prefix, pictures.style(Scale::Table))?);
                }
                Err(error) => console.warn(format!("left out of the enrichments of {cell}: {error}")),
            }
        }
        Ok(written)
    }
}
