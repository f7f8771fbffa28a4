//! A small copy of one sample, from which its tracks can be drawn when the inputs are gone.

use std::path::Path;

use epiloom_io::{AtomicFile, Result, in_order};
use rayon::prelude::*;

use super::coarse::Packer;
use super::index::damaged;
use super::{BLOCK_WINDOWS, Content, EncodedBlocks, Store, StoreWriter, block};

/// The blocks that are made before they are written.
const BATCH: usize = 256;

impl Store {
    /// Writes one sample as a store whose dense values are only within 7%, in about a tenth of the space.
    pub fn write_sketch(&self, sample: usize, path: &Path) -> Result<()> {
        // A sample has only its own tracks, so that its sketch does not depend on the samples beside it.
        let Content { path: source, index, columns } = &self.contents[sample];
        let is_own = Vec::from_iter(index.kinds.iter().map(Option::is_some));
        let mut writer = StoreWriter::new(AtomicFile::create(path)?, &self.layout)?;
        let coarsen = |(packer, bytes): &mut (Packer, Vec<u8>), &number: &usize| {
            self.read_block(source, index.blocks[number], bytes)?;
            let n_windows = BLOCK_WINDOWS.min(self.layout.n_windows() - number * BLOCK_WINDOWS);
            block::coarsen(bytes, n_windows, &is_own, packer)
                .map(EncodedBlocks::of_block)
                .ok_or_else(|| damaged(source))
        };
        for batch in Vec::from_iter(0..index.blocks.len()).chunks(BATCH) {
            let blocks = batch.par_iter().with_min_len(8).map_init(|| (Packer::new(), Vec::new()), coarsen);
            in_order(blocks)?.into_iter().try_for_each(|block| writer.append(block))?;
        }
        let own = columns.iter().zip(&index.kinds).filter(|(_, kind)| kind.is_some());
        let (names, kinds) = own.map(|(&track, &kind)| (self.tracks[track].name.clone(), kind)).unzip();
        writer.end_sample_with(self.samples[sample].name.clone(), kinds, index.data_spans.clone());
        let note =
            "this is a coarse copy that was made for figures; its values are only within 7%".to_owned();
        writer.finish("sketch".into(), names, vec![note]).map(drop)
    }
}
