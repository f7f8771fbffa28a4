//! One sample's windows in a model's order of tracks, transformed.

use std::ops::Range;

use epiloom_hmm_core::Pool;
use epiloom_hybrid::{FrontEndScratch, SampleView, TrackFamily, Transform};
use epiloom_io::Result;
use epiloom_simd::{Matrix, kernel, ln, vectors, vectors_mut};
use epiloom_windowing::{Methylation, Store, TrackKind};

use crate::Error;
use crate::quality::linear_range;
use crate::start_sites::PlacedSites;
use crate::{TrackQuality, smoothing};

/// Rows whose values fill whole vectors, whatever the number of tracks.
const TILE: usize = 16;
/// A broad mark's activity is 1 at no less than this many times its background. Otherwise the slow swell of a
/// track with no enrichment would be stretched into domains.
const LEAST_DOMAIN_FOLD: f32 = 6.0;
/// An artefact may reach this activity, where a strong signal is 1.
const MOST_ACTIVITY: f32 = 1.5;

/// Reads the rows that a model sees. NaN is missing.
pub struct SampleReader<'a> {
    store: &'a Store,
    sample: usize,
    /// The store's column for each of the model's tracks; `None` if they are simply the same.
    columns: Option<Vec<Option<usize>>>,
    /// Each track's terms of `(arcsinh(x * gain) - offset) * stretch`, then its least and greatest value, each
    /// repeated for a tile of rows. A gain of zero leaves the track as it is. `None` if every track is binarized.
    scaling: Option<Matrix>,
    n_tracks: usize,
    /// For a front end, the tracks of methylation, and whether each is binarized.
    methylation: Vec<(usize, bool)>,
    /// The track that is made of start sites.
    sites: Option<(usize, PlacedSites)>,
    /// The tracks that are averaged over `reach` windows on each side.
    broad: Vec<usize>,
    reach: usize,
    /// The front end, with its working memory.
    view: Option<(SampleView, Pool<FrontEndScratch>)>,
}

pub(crate) fn model_error(error: epiloom_hybrid::Error) -> Error {
    Error::invalid(error.to_string())
}

impl<'a> SampleReader<'a> {
    pub(super) fn new(
        store: &'a Store,
        sample: usize,
        columns: &[Option<(usize, TrackQuality)>],
        sites: Option<(usize, PlacedSites)>,
        transform: Transform,
    ) -> Self {
        let is_broad = |column: &Option<(usize, TrackQuality)>| {
            transform == Transform::Activity && column.as_ref().is_some_and(|(_, quality)| quality.is_broad())
        };
        let terms = |column: &Option<(usize, TrackQuality)>| match (column, transform) {
            (None | Some((_, TrackQuality { kind: TrackKind::Binary, .. })), _)
            | (_, Transform::Denoised) => [0.0; 5],
            (_, Transform::Arcsinh) => [1.0, 0.0, 1.0, f32::MIN, f32::MAX],
            // An element lies below the background of methylation.
            (Some((_, TrackQuality { kind: TrackKind::Methylation, background, .. })), _) => {
                [1.0, background.asinh(), 1.0 / background.max(0.5).asinh(), -1.0, MOST_ACTIVITY]
            }
            (Some((_, quality)), Transform::Activity) => {
                let gain = 1.0 / linear_range(quality.unit, quality.strong);
                let least = if is_broad(column) { LEAST_DOMAIN_FOLD * quality.background } else { f32::MIN };
                let (low, high) =
                    ((quality.background * gain).asinh(), (quality.strong.max(least) * gain).asinh());
                let stretch = if high > low { 1.0 / (high - low) } else { 1.0 };
                // A broad mark is cut only after its averaging, or its noise would add up to a domain.
                let limits = if is_broad(column) { f32::MIN..f32::MAX } else { 0.0..MOST_ACTIVITY };
                [gain, low, stretch, limits.start, limits.end]
            }
        };
        let terms: Vec<[f32; 5]> = columns.iter().map(terms).collect();
        let scaling = (terms.iter().any(|terms| terms[0] != 0.0))
            .then(|| Matrix::from_fn(5, TILE * terms.len(), |kind, i| terms[i % terms.len()][kind]));
        let broad = (0..columns.len()).filter(|&i| is_broad(&columns[i])).collect();
        let methylation = columns.iter().enumerate().filter_map(|(i, column)| {
            let (_, own) = column
                .as_ref()
                .filter(|(_, own)| transform == Transform::Denoised && own.is_methylation())?;
            Some((i, own.kind == TrackKind::Binary))
        });
        let methylation = methylation.collect();
        let reach = smoothing::reach(store.layout().window());
        let columns: Vec<Option<usize>> =
            columns.iter().map(|column| column.as_ref().map(|(index, _)| *index)).collect();
        let is_same = columns.iter().copied().eq((0..store.tracks().len()).map(Some));
        Self {
            store,
            sample,
            columns: (!is_same).then_some(columns),
            scaling,
            n_tracks: terms.len(),
            methylation,
            sites,
            broad,
            reach,
            view: None,
        }
    }

    pub(crate) fn through(self, view: SampleView) -> Self {
        Self { view: Some((view, Pool::default())), ..self }
    }

    /// Replaces `rows` with `windows`, row-major.
    pub fn read(&self, windows: Range<usize>, rows: &mut Vec<f32>) -> Result<()> {
        if self.broad.is_empty() && self.view.is_none() || windows.is_empty() {
            return self.read_scaled(windows, rows);
        }
        // With their neighbours in the chain, windows get the same values however they are cut into reads.
        let chains = self.store.layout().chains();
        let chain =
            |window: usize| &chains[chains.partition_point(|chain| chain.windows.end <= window)].windows;
        let (first, last) = (chain(windows.start), chain(windows.end - 1));
        let context = |chain: &Range<usize>, window: usize| {
            let t = window - chain.start;
            let context = match &self.view {
                Some((view, _)) => view.context(t..t + 1),
                None => t.saturating_sub(self.reach)..t + 1 + self.reach,
            };
            chain.start + context.start..chain.end.min(chain.start + context.end)
        };
        let wider = context(first, windows.start).start..context(last, windows.end - 1).end;
        self.read_scaled(wider.clone(), rows)?;
        let values = |part: Range<usize>| {
            (part.start - wider.start) * self.n_tracks..(part.end - wider.start) * self.n_tracks
        };
        for part in self.store.layout().split(wider.clone()) {
            if let Some((view, memory)) = &self.view {
                let part = &mut rows[values(part.clone())];
                memory
                    .lend(Default::default, |scratch| view.activities(part, scratch))
                    .map_err(model_error)?;
            }
            for &track in &self.broad {
                let column = &mut rows[values(part.clone())][track..];
                smoothing::average(column, self.n_tracks, self.reach, |x| x.clamp(0.0, MOST_ACTIVITY));
            }
        }
        rows.truncate(values(windows.clone()).end);
        rows.drain(..values(windows).start);
        Ok(())
    }

    fn read_scaled(&self, windows: Range<usize>, rows: &mut Vec<f32>) -> Result<()> {
        self.store.read(self.sample, windows.clone(), rows)?;
        if let Some(columns) = &self.columns {
            let stored = std::mem::take(rows);
            rows.reserve(stored.len() / self.store.tracks().len() * columns.len());
            for row in stored.chunks_exact(self.store.tracks().len()) {
                rows.extend(columns.iter().map(|column| column.map_or(f32::NAN, |i| row[i])));
            }
        }
        for &(track, is_binarized) in &self.methylation {
            for value in rows.iter_mut().skip(track).step_by(self.n_tracks) {
                let Methylation { share, calls } = if is_binarized {
                    Methylation { share: *value, calls: 1.0 }
                } else {
                    Methylation::of_value(*value)
                };
                *value = TrackFamily::methylation_value(calls, share);
            }
        }
        if let Some((track, sites)) = self.sites.as_ref().filter(|_| !windows.is_empty()) {
            sites.fill(self.store.layout(), windows, (&mut rows[*track..], self.n_tracks));
        }
        if let Some(scaling) = &self.scaling {
            let len = rows.len();
            rows.resize(len.next_multiple_of(scaling.cols()), 0.0);
            scale(rows, scaling);
            rows.truncate(len);
        }
        Ok(())
    }
}

kernel! {
    fn scale<S>(simd, rows: &mut [f32], scaling: &Matrix) {
        let [gains, offsets, stretches, least, most] = [0, 1, 2, 3, 4].map(|kind| vectors::<S>(scaling.row(kind)));
        let (zero, one) = (simd.splat_f32s(0.0), simd.splat_f32s(1.0));
        for tile in vectors_mut::<S>(rows).chunks_exact_mut(gains.len()) {
            for (i, (x, &gain)) in tile.iter_mut().zip(gains).enumerate() {
                // The cap keeps the square finite.
                let size = simd.min_f32s(simd.abs_f32s(simd.mul_f32s(*x, gain)), simd.splat_f32s(1e18));
                let y = ln(simd, simd.add_f32s(size, simd.sqrt_f32s(simd.mul_add_e_f32s(size, size, one))));
                let y = simd.select_f32s(simd.less_than_f32s(*x, zero), simd.neg_f32s(y), y);
                let y = simd.mul_f32s(simd.sub_f32s(y, offsets[i]), stretches[i]);
                let y = simd.min_f32s(simd.max_f32s(y, least[i]), most[i]);
                let is_scaled = simd.and_m32s(simd.equal_f32s(*x, *x), simd.greater_than_f32s(gain, zero));
                *x = simd.select_f32s(is_scaled, y, *x);
            }
        }
    }
}
