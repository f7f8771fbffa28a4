//! The mean of intervals over windows.

use std::ops::Range;

use crate::grid::GridWindow;

/// Consecutive windows: the bases of part of a chain, and the index of its first window.
#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub bases: Range<u32>,
    pub first: usize,
}

/// Adds to each window the mean of the intervals given, counting the bases between them as zero.
pub(super) struct Means<'a> {
    stretches: &'a [Stretch],
    /// Those that end after the start of the last interval that left the current one.
    ahead: &'a [Stretch],
    /// The bases of the first of them, and what turns the number of one of its windows on the grid into an index.
    current: (Range<u32>, usize),
    window: u32,
    /// 2^64 over the window, rounded down.
    reciprocal: u64,
    means: &'a mut [f32],
    /// Values times bases, for the windows that intervals start and end in. There is one to spare.
    sums: Vec<f64>,
}

impl<'a> Means<'a> {
    pub fn new(stretches: &'a [Stretch], window: u32, means: &'a mut [f32]) -> Self {
        let (reciprocal, sums) = (u64::MAX / u64::from(window), vec![0.0; means.len() + 1]);
        Self { stretches, ahead: stretches, current: (0..0, 0), window, reciprocal, means, sums }
    }

    /// Adds an interval that starts no earlier than the one before.
    #[inline]
    pub fn add(&mut self, start: u32, end: u32, value: f64) {
        // Most intervals lie in one window or in two, and a branch on which would often be mispredicted.
        let number = (((u128::from(start) + 1) * u128::from(self.reciprocal)) >> 64) as u32;
        let width = u64::from(self.window);
        let ((bases, shift), edge) = (&self.current, (u64::from(number) + 1) * width);
        if bases.start <= start && start < end && end <= bases.end && u64::from(end) <= edge + width {
            let split = edge.min(end.into()) as u32;
            // As one slice, the two would be added as a vector, whose load stalls behind the last one's store.
            let index = shift.wrapping_add(number as usize);
            self.sums[index] += value * f64::from(split - start);
            self.sums[index + 1] += value * f64::from(end - split);
        } else if value != 0.0 {
            self.add_anywhere(start, end, value);
        }
    }

    pub fn finish(mut self) {
        const CHUNK: usize = 32;
        let width = f64::from(self.window);
        for stretch in self.stretches.iter().filter(|stretch| !stretch.bases.is_empty()) {
            // The windows at its ends may be short.
            for position in [stretch.bases.start, stretch.bases.end - 1] {
                let (index, bases) = self.window_at(stretch, position);
                self.means[index] += (std::mem::take(&mut self.sums[index]) / bases.len() as f64) as f32;
            }
        }
        for (means, sums) in self.means.chunks_mut(CHUNK).zip(self.sums.chunks(CHUNK)) {
            if sums.iter().fold(0, |bits, sum| bits | sum.to_bits()) != 0 {
                means.iter_mut().zip(sums).for_each(|(mean, sum)| *mean += (sum / width) as f32);
            }
        }
    }

    fn add_anywhere(&mut self, start: u32, end: u32, value: f64) {
        while let [first, rest @ ..] = self.ahead
            && first.bases.end <= start
        {
            self.ahead = rest;
        }
        if let Some(Stretch { bases, first }) = self.ahead.first() {
            self.current = (bases.clone(), first.wrapping_sub((bases.start / self.window) as usize));
        }
        for stretch in self.ahead.iter().take_while(|stretch| stretch.bases.start < end) {
            let (mut position, end) = (start.max(stretch.bases.start), end.min(stretch.bases.end));
            while position < end {
                let (index, bases) = self.window_at(stretch, position);
                let stop = end.min(bases.end);
                self.sums[index] += value * f64::from(stop - position);
                let whole = (end - stop) / self.window;
                self.means[index + 1..][..whole as usize].iter_mut().for_each(|mean| *mean += value as f32);
                position = stop + whole * self.window;
            }
        }
    }

    /// The index and the bases of the window that holds a position of `stretch`.
    fn window_at(&self, stretch: &Stretch, position: u32) -> (usize, Range<u32>) {
        let on_grid = GridWindow::holding(position, self.window);
        let start = on_grid.start(self.window);
        (
            stretch.first + on_grid.after(GridWindow::holding(stretch.bases.start, self.window)),
            start.max(stretch.bases.start)..start.saturating_add(self.window).min(stretch.bases.end),
        )
    }
}
