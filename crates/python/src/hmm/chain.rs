//! A Markov chain, and inference on log scores.

use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use epiloom_pipeline::hmm::{self, Decoder, Matrix, Pool, Scores, State, Transitions};
use numpy::ndarray::{ArrayViewMut2, ShapeBuilder};
use numpy::{AllowTypeChange, PyArray1, PyArray2, PyArrayLike2, PyArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

use super::threads::interruptibly;
use crate::arrays::{Rows, table};
use crate::raise;

const SCORES: &str = "log scores as an array of windows by states";
/// Short sequences are grouped into jobs of about this many windows.
const JOB_WINDOWS: usize = 2048;

/// Values that keep their memory from one call to the next.
type Spares<T> = Mutex<Vec<T>>;

/// A Markov chain, from its transition matrix and the probability of starting in each state.
///
/// `transitions[i, j]` is the probability that state `j` follows state `i`. By default every start is equally likely.
#[pyclass(frozen, module = "epiloom.hmm")]
pub struct Chain {
    pub(super) inner: Transitions,
    decoders: Pool<Decoder>,
    matrices: Arc<Spares<Matrix>>,
}

/// The result of forward-backward.
#[pyclass(frozen, get_all, module = "epiloom.hmm")]
pub struct Posteriors {
    /// Windows by states: the probability of the state, given the whole sequence.
    probabilities: Py<PyArray2<f32>>,
    /// The log-likelihood, summed over the sequences.
    log_likelihood: f64,
}

/// The result of Viterbi.
#[pyclass(frozen, get_all, module = "epiloom.hmm")]
pub struct BestPath {
    /// The state of each window, counted from 0.
    states: Py<PyArray1<State>>,
    /// The log of the joint probability of the path and the data.
    log_probability: f64,
}

/// The memory of an array of posteriors, which the chain uses again once NumPy has finished with it.
#[pyclass]
struct Loan {
    matrix: Matrix,
    home: Weak<Spares<Matrix>>,
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(home) = self.home.upgrade()
            && let Ok(mut spares) = home.lock()
            && spares.is_empty()
        {
            spares.push(std::mem::take(&mut self.matrix));
        }
    }
}

#[pymethods]
impl Chain {
    #[new]
    #[pyo3(signature = (transitions, initial = None))]
    fn new(transitions: PyArrayLike2<'_, f64, AllowTypeChange>, initial: Option<Vec<f64>>) -> PyResult<Self> {
        let steps = transitions.as_array();
        if !steps.is_square() {
            return Err(raise(format!("the transitions must be square, not {:?}", steps.dim())));
        }
        let initial = initial.unwrap_or_else(|| vec![1.0 / steps.nrows() as f64; steps.nrows()]);
        Ok(Transitions::new(initial, steps.iter().copied().collect()).map_err(raise)?.into())
    }

    /// States by states: the probability of going from the row's state to the column's.
    #[getter]
    fn transitions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let n = self.inner.n_states();
        table(py, (0..n).flat_map(|state| self.inner.row(state)).copied().collect(), n)
    }

    /// The probability of starting in each state.
    #[getter]
    fn initial<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, self.inner.initial())
    }

    /// The probability of each state in each window, and the log-likelihood.
    ///
    /// `scores[t, j]` is the log-likelihood of window `t` in state `j`, and is multiplied by `weight`. A C-ordered
    /// `float32` array is read in place. `lengths` cuts the rows into independent sequences, which run in parallel.
    #[pyo3(signature = (scores, lengths = None, *, weight = 1.0))]
    fn forward_backward(
        &self,
        scores: &Bound<'_, PyAny>,
        lengths: Option<Vec<usize>>,
        weight: f32,
    ) -> PyResult<Posteriors> {
        let (py, scores) = (scores.py(), Rows::of(scores, SCORES)?);
        if lengths.is_none() {
            let scores = Scores::of_rows(scores.values(), scores.cols());
            let (matrix, log_likelihood) = py.detach(|| self.smooth(&scores, weight)).map_err(raise)?;
            return Ok(Posteriors { probabilities: self.lend(py, matrix)?, log_likelihood });
        }
        let array = PyArray2::zeros(py, [scores.rows(), scores.cols()], false);
        let smooth = |decoder: &mut Decoder, scores: &Scores<'_>, out: &mut [f32]| {
            let found = decoder.forward_backward_on(scores, weight, None)?;
            let rows = out.chunks_exact_mut(found.probabilities.cols()).zip(found.probabilities.iter());
            rows.for_each(|(to, from)| to.copy_from_slice(from));
            Ok(found.log_likelihood)
        };
        let log_likelihood = self.each(py, &scores, lengths, array.readwrite().as_slice_mut()?, smooth)?;
        Ok(Posteriors { probabilities: array.unbind(), log_likelihood })
    }

    /// The most likely path of states. The arguments are those of `forward_backward`.
    #[pyo3(signature = (scores, lengths = None, *, weight = 1.0))]
    fn viterbi(
        &self,
        scores: &Bound<'_, PyAny>,
        lengths: Option<Vec<usize>>,
        weight: f32,
    ) -> PyResult<BestPath> {
        let (py, scores) = (scores.py(), Rows::of(scores, SCORES)?);
        let (states, log_probability) = if lengths.is_none() {
            let scores = Scores::of_rows(scores.values(), scores.cols());
            let path = py.detach(|| self.with_decoder(|decoder| decoder.viterbi_on(&scores, weight)));
            path.map(|path| (path.states, path.log_probability)).map_err(raise)?
        } else {
            let mut states = vec![0; scores.rows()];
            let total = self.each(py, &scores, lengths, &mut states, |decoder, scores, out| {
                let path = decoder.viterbi_on(scores, weight)?;
                out.copy_from_slice(&path.states);
                Ok(path.log_probability)
            })?;
            (states, total)
        };
        Ok(BestPath { states: PyArray1::from_vec(py, states).unbind(), log_probability })
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyArray2<f64>>, Vec<f64>)> {
        Ok((self.transitions(py)?, self.inner.initial().into()))
    }

    fn __repr__(&self) -> String {
        format!("<Chain of {} states>", self.inner.n_states())
    }
}

impl From<Transitions> for Chain {
    fn from(inner: Transitions) -> Self {
        Self { inner, decoders: Pool::default(), matrices: Arc::default() }
    }
}

impl Chain {
    fn with_decoder<T>(&self, work: impl FnOnce(&mut Decoder) -> T) -> T {
        self.decoders.lend(|| Decoder::new(&self.inner), work)
    }

    fn smooth(&self, scores: &Scores<'_>, weight: f32) -> Result<(Matrix, f64), hmm::Error> {
        self.with_decoder(|decoder| {
            let spare = self.matrices.lock().ok().and_then(|mut spares| spares.pop());
            decoder.take_posteriors(spare.unwrap_or_default());
            let log_likelihood = decoder.forward_backward_on(scores, weight, None)?.log_likelihood;
            Ok((decoder.take_posteriors(Matrix::default()), log_likelihood))
        })
    }

    /// The matrix as an array that steps over its padding.
    #[allow(unsafe_code)]
    fn lend(&self, py: Python<'_>, matrix: Matrix) -> PyResult<Py<PyArray2<f32>>> {
        let shape = (matrix.rows(), matrix.cols()).strides((matrix.stride(), 1));
        if matrix.rows() == 0 {
            return Ok(PyArray2::zeros(py, [0, matrix.cols()], false).unbind());
        }
        let owner = Bound::new(py, Loan { matrix, home: Arc::downgrade(&self.matrices) })?;
        let mut loan = owner.borrow_mut();
        let view = ArrayViewMut2::from_shape(shape, loan.matrix.padded_mut()).map_err(raise)?;
        // SAFETY: the array keeps its owner alive, and nothing touches a loan's matrix until it is dropped.
        Ok(unsafe { PyArray2::borrow_from_array(&view, owner.clone().into_any()) }.unbind())
    }

    /// Decodes the sequences in parallel, each into its rows of `out`, and adds up what `decode` returns.
    fn each<T: Send>(
        &self,
        py: Python<'_>,
        scores: &Rows<'_>,
        lengths: Option<Vec<usize>>,
        mut out: &mut [T],
        decode: impl Fn(&mut Decoder, &Scores<'_>, &mut [T]) -> Result<f64, hmm::Error> + Sync,
    ) -> PyResult<f64> {
        let (sequences, values, cols) = (scores.sequences(lengths)?, scores.values(), scores.cols());
        let width = out.len() / scores.rows().max(1);
        let jobs = sequences.chunk_by(|a, b| a.start / JOB_WINDOWS == b.start / JOB_WINDOWS).map(|job| {
            let rows = job[job.len() - 1].end - job[0].start;
            (job, out.split_off_mut(..rows * width).expect("the lengths were checked"))
        });
        let run = |(job, mut out): (&[Range<usize>], &mut [T])| {
            self.with_decoder(|decoder| {
                job.iter().try_fold(0.0, |total, rows| {
                    let scores = Scores::of_rows(&values[rows.start * cols..rows.end * cols], cols);
                    let out = out.split_off_mut(..rows.len() * width).expect("the lengths were checked");
                    let place = |error| format!("{error}, in the sequence that starts at row {}", rows.start);
                    Ok::<_, String>(total + decode(decoder, &scores, out).map_err(place)?)
                })
            })
        };
        let jobs: Vec<_> = jobs.collect();
        let totals: Vec<_> = interruptibly(py, |checkpoint| {
            jobs.into_par_iter().inspect(|_| checkpoint()).map(run).collect()
        })?;
        totals.into_iter().sum::<Result<f64, _>>().map_err(raise)
    }
}
