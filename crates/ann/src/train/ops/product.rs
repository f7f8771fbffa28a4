//! Matrix products on the CPU. Large ones go through the same `gemm` that Candle uses.
//!
//! Candle's own `matmul` counts the machine's cores on every call, which on Linux means reading `/proc/cpuinfo`.
//! That takes longer than a small product, and longer the more cores there are. It also cannot add to a matrix.

use candle_core::{CpuStorage, InplaceOp3, Layout, Result, bail};
use epiloom_simd::{Matrix, View, copy_rows, product};
use gemm::Parallelism;
use rayon::prelude::*;

/// Multiply-adds for each thread. Less is not worth a hand-over.
const WORK_PER_THREAD: usize = 1 << 21;
/// The same for a product that packs nothing.
const SMALL_WORK_PER_THREAD: usize = 1 << 19;
/// The most values on the right of such a product, which must stay in the nearest cache.
const SMALL_VALUES: usize = 1 << 13;

/// `out = keep * out + scale * left * right`, on two-dimensional `f32` tensors with any strides.
pub(super) struct Product {
    pub keep: f32,
    pub scale: f32,
}

/// An offset, the rows and columns, and the steps between rows and between columns.
type Placement = (usize, (usize, usize), (isize, isize));

/// Where a matrix lies, if that is inside `len` values.
fn checked(layout: &Layout, len: usize) -> Result<Placement> {
    let (&[rows, cols], &[row_step, col_step]) = (layout.dims(), layout.stride()) else {
        bail!("expected a matrix")
    };
    if rows == 0 || cols == 0 || layout.start_offset() + (rows - 1) * row_step + (cols - 1) * col_step >= len
    {
        bail!("a matrix must lie inside its storage");
    }
    Ok((layout.start_offset(), (rows, cols), (row_step as isize, col_step as isize)))
}

impl InplaceOp3 for Product {
    fn name(&self) -> &'static str {
        "product"
    }

    // `gemm` has only a raw-pointer interface.
    #[allow(unsafe_code)]
    fn cpu_fwd(
        &self,
        out: &mut CpuStorage,
        at: &Layout,
        left: &CpuStorage,
        left_at: &Layout,
        right: &CpuStorage,
        right_at: &Layout,
    ) -> Result<()> {
        let (CpuStorage::F32(out), CpuStorage::F32(left), CpuStorage::F32(right)) = (out, left, right) else {
            bail!("a product takes f32");
        };
        let (c, shape, c_steps) = checked(at, out.len())?;
        let (a, (m, k), a_steps) = checked(left_at, left.len())?;
        let (b, (inner, n), b_steps) = checked(right_at, right.len())?;
        if shape != (m, n) || inner != k || !at.is_contiguous() {
            bail!("the shapes of a product must fit");
        }
        if n * k <= SMALL_VALUES
            && (self.keep, self.scale) == (0.0, 1.0)
            && (a_steps.0 == 1 || a_steps.1 == 1)
        {
            multiply_small((&left[a..], k, a_steps), (&right[b..], n, b_steps), &mut out[c..][..m * n]);
            return Ok(());
        }
        let threads = match (m * n * k / WORK_PER_THREAD).min(rayon::current_num_threads()) {
            0 | 1 => Parallelism::None,
            threads => Parallelism::Rayon(threads),
        };
        let (c, a, b) = (out[c..].as_mut_ptr(), left[a..].as_ptr(), right[b..].as_ptr());
        // SAFETY: each matrix was just checked to lie inside its storage and to have the shape passed, and `out`
        // is contiguous and borrowed exclusively, so no cell of it is written twice or also read as an input.
        #[rustfmt::skip]
        unsafe {
            gemm::gemm(
                m, n, k,
                c, c_steps.1, c_steps.0, self.keep != 0.0,
                a, a_steps.1, a_steps.0,
                b, b_steps.1, b_steps.0,
                self.keep, self.scale, false, false, false, threads,
            );
        };
        Ok(())
    }
}

/// A matrix's values, its columns, and the steps between rows and between columns.
type Strided<'a> = (&'a [f32], usize, (isize, isize));

/// `out = left * right`, where the rows or the columns of `left` are contiguous. For the default networks, `gemm` takes
/// almost as long to pack the matrices as to multiply them.
fn multiply_small((left, k, left_steps): Strided<'_>, (right, n, right_steps): Strided<'_>, out: &mut [f32]) {
    let (row_step, col_step) = (left_steps.0 as usize, left_steps.1 as usize);
    let (is_whole, copy) = (Matrix::zeros(0, n).stride() == n, std::cell::OnceCell::new());
    let right = if is_whole && right_steps == (n as isize, 1) {
        &right[..k * n]
    } else {
        let value = |i, j| right[i * right_steps.0 as usize + j * right_steps.1 as usize];
        copy.get_or_init(|| Matrix::from_fn(k, n, value)).padded()
    };
    // Whole register tiles on every instruction set.
    let share = (SMALL_WORK_PER_THREAD / (n * k)).next_multiple_of(24);
    out.par_chunks_mut(share * n).enumerate().for_each(|(i, out)| {
        let (left, m) = (&left[i * share * row_step..], out.len() / n);
        let left = if col_step == 1 {
            View::new(left, m, k, row_step)
        } else {
            View::new(left, k, m, col_step).transposed()
        };
        if is_whole {
            return product(left, right, out);
        }
        let mut padded = Matrix::zeros(m, n);
        product(left, right, padded.padded_mut());
        copy_rows((padded.padded(), padded.stride()), (out, n), n);
    });
}
