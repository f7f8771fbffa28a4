//! A sequence of input rows, with the labels that are known.

use std::ops::Range;

use epiloom_hmm_core::Matrix;

use crate::{Error, Label, Shape};

/// Below this share of non-zero inputs, visiting them is faster than a dense product.
const SPARSE_BELOW: f64 = 0.3;
/// The largest size of an input, which keeps squared norms finite in `f32`.
const LARGEST_INPUT: f32 = 1e12;

/// A sequence of positions, each with a row of inputs and perhaps a label.
#[derive(Clone, Debug)]
pub struct Chain {
    n_inputs: usize,
    labels: Vec<Option<Label>>,
    pub(crate) inputs: Inputs,
    /// Positions by labels, with zeros in the padding.
    pub(crate) base: Option<Matrix>,
}

#[derive(Clone, Debug)]
pub(crate) enum Inputs {
    /// Row-major.
    Dense(Vec<f32>),
    /// Each non-zero value with its place in the row-major order, and the number of them before each row.
    Sparse { entries: Vec<(usize, f32)>, before: Vec<usize> },
}

impl Chain {
    /// An unlabelled chain of row-major `values`. It is stored sparsely if most of them are zero.
    pub fn from_rows(values: &[f32], n_inputs: usize) -> Result<Self, Error> {
        if n_inputs == 0 || !values.len().is_multiple_of(n_inputs) {
            return Err(Error::Data(format!("{} values are not rows of {n_inputs}", values.len())));
        }
        if (values.iter().filter(|&&x| x != 0.0).count() as f64) < SPARSE_BELOW * values.len() as f64 {
            let rows = values.chunks(n_inputs).map(|row| row.iter().copied().enumerate());
            return Self::from_sparse_rows(rows, n_inputs);
        }
        values.iter().try_for_each(|&x| check_input(x))?;
        Ok(Self {
            n_inputs,
            labels: vec![None; values.len() / n_inputs],
            inputs: Inputs::Dense(values.to_vec()),
            base: None,
        })
    }

    /// An unlabelled chain whose rows list their non-zero inputs, as pairs of an index and a value.
    pub fn from_sparse_rows(
        rows: impl IntoIterator<Item = impl IntoIterator<Item = (usize, f32)>>,
        n_inputs: usize,
    ) -> Result<Self, Error> {
        let (mut entries, mut before) = (Vec::new(), vec![0]);
        for (position, row) in rows.into_iter().enumerate() {
            for (input, x) in row.into_iter().filter(|&(_, x)| x != 0.0) {
                check_input(x)?;
                if input >= n_inputs {
                    return Err(Error::Data(format!("there is no input {input} among {n_inputs}")));
                }
                entries.push((position * n_inputs + input, x));
            }
            before.push(entries.len());
        }
        Ok(Self {
            n_inputs,
            labels: vec![None; before.len() - 1],
            inputs: Inputs::Sparse { entries, before },
            base: None,
        })
    }

    /// The chain with a label, or `None`, for each position.
    ///
    /// Training uses the labelled stretches. The other positions serve as their context.
    pub fn labelled(self, labels: impl IntoIterator<Item = Option<Label>>) -> Result<Self, Error> {
        let labels: Vec<_> = labels.into_iter().collect();
        if labels.len() != self.len() {
            return Err(Error::Data(format!("{} positions cannot take {} labels", self.len(), labels.len())));
        }
        Ok(Self { labels, ..self })
    }

    /// The chain with a fixed score for each position and label, such as another model's, times `scale`.
    ///
    /// The weights' scores are added to these, so training has only to correct them.
    pub fn with_base_scores(self, scores: &Matrix, scale: f32) -> Result<Self, Error> {
        if scores.rows() != self.len() {
            return Err(Error::Data(format!(
                "{} positions cannot take {} scores",
                self.len(),
                scores.rows()
            )));
        }
        let base = Matrix::from_fn(scores.rows(), scores.cols(), |t, label| scale * scores.row(t)[label]);
        base.padded().iter().try_for_each(|&x| check_input(x))?;
        Ok(Self { base: Some(base), ..self })
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether it has no position.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The number of inputs in a row.
    pub fn n_inputs(&self) -> usize {
        self.n_inputs
    }

    /// Each position's label.
    pub fn labels(&self) -> &[Option<Label>] {
        &self.labels
    }

    pub(crate) fn check_fits(&self, shape: &Shape) -> Result<(), Error> {
        let (inputs, scores) = (self.n_inputs, self.base.as_ref().map_or(shape.n_labels, Matrix::cols));
        if inputs != shape.n_inputs {
            Err(Error::Data(format!("a row has {inputs} inputs, but the model takes {}", shape.n_inputs)))
        } else if scores != shape.n_labels {
            Err(Error::Data(format!("a row has {scores} base scores, for {} labels", shape.n_labels)))
        } else {
            Ok(())
        }
    }

    pub(crate) fn labelled_stretches(&self) -> impl Iterator<Item = Stretch<'_>> {
        let mut end = 0;
        self.labels.chunk_by(|a, b| a.is_some() == b.is_some()).filter_map(move |run| {
            end += run.len();
            let labels = run.iter().copied().collect::<Option<_>>()?;
            Some(Stretch { chain: self, positions: end - run.len()..end, labels })
        })
    }
}

/// Adjacent labelled positions: one training example.
pub(crate) struct Stretch<'a> {
    pub chain: &'a Chain,
    pub positions: Range<usize>,
    pub labels: Vec<Label>,
}

impl Stretch<'_> {
    /// The base score of a label at the stretch's position `t`.
    #[inline]
    pub fn base_score(&self, t: usize, label: Label) -> f32 {
        self.chain.base.as_ref().map_or(0.0, |base| base.row(self.positions.start + t)[usize::from(label)])
    }
}

fn check_input(x: f32) -> Result<(), Error> {
    if x.abs() <= LARGEST_INPUT {
        Ok(())
    } else {
        Err(Error::Data(format!("an input is {x}, not a number within {LARGEST_INPUT:e} of zero")))
    }
}
