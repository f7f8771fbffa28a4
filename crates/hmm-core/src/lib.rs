//! Inference on hidden Markov chains: log scores in, paths, posteriors and log-likelihoods out.
//!
//! The crate never sees an observation. A mixture, a network or anything else fills a windows-by-states
//! [`Matrix`] with log scores, and an observation weight `w` raises each score's likelihood to the power `w`.
//!
//! - [`Decoder`] runs the fast kernels on a chain that fits in memory.
//! - [`in_pieces`] runs them on many chains of any length, on every thread, in bounded memory.
//! - [`Durations`] gives classes learned lengths, as a chain that they decode.
//! - [`log_space`] is the definition that the kernels are tested against.
//!
//! ```
//! use epiloom_hmm_core::{Decoder, Matrix, Transitions};
//!
//! // Russell and Norvig's umbrella world: rain or not, with an umbrella seen on both days.
//! let weather = Transitions::new(vec![0.5, 0.5], vec![0.7, 0.3, 0.3, 0.7])?;
//! let scores = Matrix::from_rows(&[0.9f32, 0.2, 0.9, 0.2].map(f32::ln), 2);
//! let mut decoder = Decoder::new(&weather);
//! assert_eq!(decoder.viterbi(&scores, 1.0)?.states, [0, 0]);
//! let rain = decoder.forward_backward(&scores, 1.0, None)?.probabilities.row(0)[0];
//! assert!((rain - 0.883).abs() < 1e-3);
//! # Ok::<(), epiloom_hmm_core::Error>(())
//! ```

mod decoder;
mod durations;
mod error;
mod leaps;
pub mod log_space;
mod path;
mod pieces;
mod pool;
mod scaled;
mod scores;
mod transitions;
mod unnormalised;
mod viterbi;

pub use decoder::{Decoder, Posteriors};
pub use durations::Durations;
pub use epiloom_simd::Matrix;
pub use error::Error;
pub use leaps::{LeapCounts, Leaper, Leaps, Stretch, StretchExpectation};
pub use path::{MAX_STATES, Path, State, best_state, most_probable};
pub use pieces::{Cutting, Piece, Seam, in_pieces, sum_in_order};
pub use pool::Pool;
pub use scores::Scores;
pub use transitions::{TransitionCounts, Transitions};
pub use unnormalised::WeightDecoder;
