//! Chromosomes, assemblies, regions and genes, and the BED, GTF and GFF3 files that describe them.
//!
//! Start with a [`Genome`], which numbers its chromosomes and finds each under any usual spelling, such as `chr1` or
//! `1`. A [`RegionSet`] is a set of its bases. [`Genes`], [`Sites`] and [`Features`] read annotations. All coordinates
//! start at 0 and exclude the end, as in BED.

mod assemblies;
mod assembly_table;
mod bed;
mod contigs;
mod features;
mod gene_models;
mod genes;
mod names;
mod numbering;
mod position;
mod regions;
mod site;
mod sites;
mod sizes;
mod window_size;

pub use assemblies::END_SLACK;
pub use bed::{BedReader, BedRecord, Strand};
pub use contigs::{Contig, Genome, MAX_CONTIG_LENGTH, MAX_CONTIGS};
pub use epiloom_io::{Error, Result};
pub use features::Features;
pub use genes::{Gene, Genes};
pub use names::{NameIndex, canonical_name, is_organelle};
pub use numbering::Names;
pub use position::OneBased;
pub use regions::{Region, RegionSet};
pub use site::Site;
pub use sites::{DEFAULT_MIN_COUNT, Sites};
pub use window_size::{BinnedContig, USUAL_WINDOWS, telling_window, tells_window};
