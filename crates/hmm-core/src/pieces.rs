//! Many chains of any length, on every thread, in bounded memory, with one result at any thread count.
//!
//! A chain forgets: a window's state hardly depends on data far away. So a long chain is cut into pieces that are
//! decoded apart, each with a margin of context. That is checked, not assumed. Neighbours both decode the windows
//! at their seam, and where they disagree they are decoded again with wider margins.

use std::ops::Range;

use rayon::prelude::*;

use crate::{Matrix, Pool, State};

/// Pieces in flight for each thread: enough that threads seldom wait for the slowest.
const PIECES_PER_THREAD: usize = 16;
/// How far two neighbours' posteriors may differ at their seam.
const SEAM_TOLERANCE: f32 = 2e-5;

/// How chains are cut.
#[derive(Clone, Copy, Debug)]
pub struct Cutting {
    /// The most windows in a piece.
    pub length: usize,
    /// The windows of context first tried on each side.
    pub margin: usize,
}

impl Default for Cutting {
    fn default() -> Self {
        Self { length: 16_384, margin: 256 }
    }
}

/// A part of a chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The index of its chain.
    pub chain: usize,
    /// The windows that it answers for.
    pub windows: Range<usize>,
    /// The windows to decode: its own and the margins.
    pub context: Range<usize>,
}

impl Piece {
    /// Where the piece's own windows lie among those decoded.
    pub fn own_rows(&self) -> Range<usize> {
        self.windows.start - self.context.start..self.windows.end - self.context.start
    }

    fn with_margin(chain: usize, whole: &Range<usize>, windows: Range<usize>, margin: usize) -> Self {
        let context =
            windows.start.saturating_sub(margin).max(whole.start)..(windows.end + margin).min(whole.end);
        Self { chain, windows, context }
    }

    /// The rows on either side of the piece's start, and of its end.
    pub fn seam_rows(&self) -> [Range<usize>; 2] {
        let own = self.own_rows();
        [own.start, own.end].map(|cut| cut.saturating_sub(1)..(cut + 1).min(self.context.len()))
    }
}

/// What a piece found at its two ends, to be compared with its neighbours.
#[derive(Clone, Debug, Default)]
pub struct Seam([Vec<f32>; 2]);

impl Seam {
    /// The seam of the path through `piece.context`.
    pub fn of_path(piece: &Piece, states: &[State]) -> Self {
        Self(piece.seam_rows().map(|rows| states[rows].iter().map(|&state| state.into()).collect()))
    }

    /// The seam of the posteriors of `piece.context`.
    pub fn of_posteriors(piece: &Piece, posteriors: &Matrix) -> Self {
        Self(piece.seam_rows().map(|rows| rows.flat_map(|t| posteriors.row(t)).copied().collect()))
    }

    /// A seam that holds only if both do: for a piece that is decoded in two ways.
    pub fn and(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(mine, theirs)| mine.extend(theirs));
        self
    }

    fn meets(&self, next: &Self) -> bool {
        self.0[1].iter().zip(&next.0[0]).all(|(a, b)| (a - b).abs() <= SEAM_TOLERANCE)
    }
}

/// Decodes `chains` in parallel pieces, and gives each piece's result to `emit` in order.
///
/// `decode` scores and decodes `piece.context` with the working memory from `new_worker`, and returns the result
/// for `piece.own_rows()` with its [`Seam`]. `emit` runs while later pieces are decoded.
pub fn in_pieces<W: Send, T: Send, E: Send>(
    chains: &[Range<usize>],
    cutting: Cutting,
    new_worker: impl Fn() -> W + Sync,
    decode: impl Fn(&mut W, &Piece) -> Result<(T, Seam), E> + Sync,
    mut emit: impl FnMut(&Piece, T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let (length, margin) = (cutting.length.max(1), cutting.margin.max(1));
    let pool = Pool::default();
    let run = |piece: Piece| {
        pool.lend(&new_worker, |worker| decode(worker, &piece)).map(|(value, seam)| (piece, value, seam))
    };
    let widened = |piece: &Piece, margin: usize| {
        run(Piece::with_margin(piece.chain, &chains[piece.chain], piece.windows.clone(), margin))
    };
    let mut pieces = chains.iter().enumerate().flat_map(|(chain, whole)| {
        let cut = move |start: usize| start..(start + length).min(whole.end);
        whole.clone().step_by(length).map(move |start| Piece::with_margin(chain, whole, cut(start), margin))
    });

    // A piece is held back until its seam with the next one is checked.
    let mut held: Option<(Piece, T, Seam)> = None;
    let mut settle = |wave: Vec<(Piece, T, Seam)>| -> Result<(), E> {
        for mut right in wave {
            if let Some(mut left) = held.take() {
                let mut margin = margin;
                while left.0.chain == right.0.chain
                    && !left.2.meets(&right.2)
                    && margin < chains[left.0.chain].len()
                {
                    margin = (margin * 4).max(left.0.own_rows().start);
                    let again = rayon::join(|| widened(&left.0, margin), || widened(&right.0, margin));
                    (left, right) = (again.0?, again.1?);
                }
                emit(&left.0, left.1)?;
            }
            held = Some(right);
        }
        Ok(())
    };
    let mut decoded = Vec::new();
    loop {
        let mut room = length * PIECES_PER_THREAD * rayon::current_num_threads();
        let mut wave = Vec::new();
        while room > 0
            && let Some(piece) = pieces.next()
        {
            room = room.saturating_sub(piece.windows.len());
            wave.push(piece);
        }
        if wave.is_empty() && decoded.is_empty() {
            break;
        }
        let (settled, next) = rayon::join(
            || settle(std::mem::take(&mut decoded)),
            || wave.into_par_iter().with_max_len(1).map(run).collect::<Vec<_>>(),
        );
        settled?;
        decoded = next.into_iter().collect::<Result<_, E>>()?;
    }
    held.map_or(Ok(()), |(piece, value, _)| emit(&piece, value))
}

/// Maps `items` in parallel and gives the results to `add` in order, so that a floating-point sum of them does
/// not depend on the thread count. `workers` keeps each thread's memory between calls.
pub fn sum_in_order<I: Sync, W: Send, T: Send, E: Send>(
    items: &[I],
    workers: &mut Vec<W>,
    new_worker: impl Fn() -> W + Sync,
    map: impl Fn(&mut W, &I) -> Result<T, E> + Sync,
    mut add: impl FnMut(T),
) -> Result<(), E> {
    let pool = Pool::of(std::mem::take(workers));
    for wave in items.chunks(4 * PIECES_PER_THREAD * rayon::current_num_threads()) {
        let results: Vec<_> =
            wave.par_iter().with_max_len(1).map(|item| pool.lend(&new_worker, |w| map(w, item))).collect();
        for result in results {
            add(result?);
        }
    }
    *workers = pool.into_workers();
    Ok(())
}
