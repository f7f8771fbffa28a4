//! Vector kernels that epiloom's models share.
//!
//! A kernel is written once, generic over [`Simd`], and [`kernel!`] compiles it for AVX-512, AVX2, NEON and
//! plain scalars. The best one for the processor is chosen at run time, so a portable binary is a fast one.

mod dispatch;
mod math;
mod matrix;
mod product;
mod rows;

pub use dispatch::{dispatch, instruction_set};
pub use math::{exp, exp_each, ln, ln_each};
pub use matrix::{Matrix, View};
pub use product::{MaxPlus, Semiring, SumProduct, add_product, product, row_product};
pub use pulp::{Simd, WithSimd};
pub use rows::{ColumnMask, copy_rows, log_softmax, softmax, vectors, vectors_mut};
