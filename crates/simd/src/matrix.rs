//! The two shapes that kernels take: an owned matrix with padded rows, and a borrowed one with any strides.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

const LINE: usize = 16;

/// A cache line, which is also the widest vector.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LINE]);

/// A row-major `f32` matrix whose rows are padded to whole vectors.
///
/// The padding holds any value, NaN included: kernels may compute on it but never let it reach a column.
#[derive(Clone, Default)]
pub struct Matrix {
    lines: Vec<Line>,
    rows: usize,
    cols: usize,
}

impl Matrix {
    /// A matrix of zeros, with zeros in its padding.
    pub fn zeros(rows: usize, cols: usize) -> Self {
        Self { lines: vec![Line::zeroed(); rows * cols.div_ceil(LINE)], rows, cols }
    }

    /// The matrix of `value(row, column)`, with zeros in its padding.
    pub fn from_fn(rows: usize, cols: usize, mut value: impl FnMut(usize, usize) -> f32) -> Self {
        let mut matrix = Self::zeros(rows, cols);
        for (r, row) in matrix.iter_mut().enumerate() {
            for (c, cell) in row.iter_mut().enumerate() {
                *cell = value(r, c);
            }
        }
        matrix
    }

    /// A copy of row-major `values`.
    pub fn from_rows(values: &[f32], cols: usize) -> Self {
        Self::from_fn(values.len() / cols, cols, |r, c| values[r * cols + c])
    }

    /// Gives the matrix a new shape and unspecified values, reusing its memory.
    pub fn reshape(&mut self, rows: usize, cols: usize) {
        let lines = rows * cols.div_ceil(LINE);
        if lines > self.lines.len() {
            self.lines.resize(lines, Line::zeroed());
        }
        (self.rows, self.cols) = (rows, cols);
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The length of a row with its padding.
    #[inline]
    pub fn stride(&self) -> usize {
        self.cols.next_multiple_of(LINE)
    }

    /// Every row with its padding.
    #[inline]
    pub fn padded(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.rows * self.stride()]
    }

    /// Every row with its padding.
    #[inline]
    pub fn padded_mut(&mut self) -> &mut [f32] {
        let len = self.rows * self.stride();
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..len]
    }

    /// Some rows with their padding.
    #[inline]
    pub fn padded_rows(&self, rows: Range<usize>) -> &[f32] {
        &self.padded()[rows.start * self.stride()..rows.end * self.stride()]
    }

    /// Some rows with their padding.
    #[inline]
    pub fn padded_rows_mut(&mut self, rows: Range<usize>) -> &mut [f32] {
        let stride = self.stride();
        &mut self.padded_mut()[rows.start * stride..rows.end * stride]
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.padded_rows(row..row + 1)[..self.cols]
    }

    /// One row.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let cols = self.cols;
        &mut self.padded_rows_mut(row..row + 1)[..cols]
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f32]> + DoubleEndedIterator {
        self.padded().chunks_exact(self.stride().max(1)).map(|row| &row[..self.cols])
    }

    /// The rows in order.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f32]> {
        let (cols, stride) = (self.cols, self.stride().max(1));
        self.padded_mut().chunks_exact_mut(stride).map(move |row| &mut row[..cols])
    }

    /// Some rows, as the left side of a product.
    #[inline]
    pub fn view(&self, rows: Range<usize>) -> View<'_> {
        View::new(self.padded_rows(rows.clone()), rows.len(), self.cols, self.stride())
    }
}

impl std::fmt::Debug for Matrix {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// A borrowed matrix. Its rows may overlap, which makes a product with it a convolution.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(crate) values: &'a [f32],
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) row_step: usize,
    pub(crate) col_step: usize,
}

impl<'a> View<'a> {
    /// The matrix whose row `r` is `values[r * row_step..][..cols]`.
    ///
    /// # Panics
    /// If the last row ends past `values`.
    #[inline]
    pub fn new(values: &'a [f32], rows: usize, cols: usize, row_step: usize) -> Self {
        let end = rows.saturating_sub(1).saturating_mul(row_step).saturating_add(cols);
        assert!(rows == 0 || end <= values.len(), "a view must lie inside its values");
        Self { values, rows, cols, row_step, col_step: 1 }
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The same values with rows and columns exchanged.
    #[inline]
    pub fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows, row_step: self.col_step, col_step: self.row_step, ..self }
    }
}
