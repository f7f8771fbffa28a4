//! Each kernel against its scalar definition.

use epiloom_simd::*;
use proptest::prelude::*;

kernel! {
    fn exp_and_ln<S>(simd, exps: &mut [f32], lns: &mut [f32]) {
        for (e, l) in vectors_mut::<S>(exps).iter_mut().zip(vectors_mut::<S>(lns)) {
            (*e, *l) = (exp(simd, *e), ln(simd, *l));
        }
    }
}

kernel! {
    fn exp_and_ln_abreast<S>(simd, exps: &mut [f32], lns: &mut [f32]) {
        exp_each(simd, vectors_mut::<S>(exps));
        ln_each(simd, vectors_mut::<S>(lns));
    }
}

kernel! {
    fn both_row_products<S>(simd, row: &[f32], matrix: &Matrix, out: &mut Matrix) {
        row_product::<S, SumProduct>(simd, row, matrix, vectors_mut::<S>(out.padded_rows_mut(0..1)));
        row_product::<S, MaxPlus>(simd, row, matrix, vectors_mut::<S>(out.padded_rows_mut(1..2)));
    }
}

/// Small integers, whose sums are exact in any order.
fn integers(rows: usize, cols: usize, salt: usize) -> Matrix {
    Matrix::from_fn(rows, cols, |r, c| ((r * 31 + c * 17 + r * c + salt) % 13) as f32 - 6.0)
}

#[test]
fn exp_and_ln_are_accurate_over_their_range() {
    let xs: Vec<f32> = (0..16_000).map(|i| -86.9 + i as f32 * 0.0109).collect();
    let ys: Vec<f32> = xs.iter().map(|x| x.exp()).collect();
    let (mut exps, mut lns) = (xs.clone(), ys.clone());
    exp_and_ln(&mut exps, &mut lns);
    for i in 0..xs.len() {
        assert!((exps[i] / ys[i] - 1.0).abs() < 4e-7, "exp {}", xs[i]);
        assert!((lns[i] - ys[i].ln()).abs() <= 3e-7 * ys[i].ln().abs(), "ln {}", ys[i]);
    }
    // Not a whole number of groups of vectors, on the widest instruction set.
    let (mut exps_abreast, mut lns_abreast) = (xs[16..].to_vec(), ys[16..].to_vec());
    exp_and_ln_abreast(&mut exps_abreast, &mut lns_abreast);
    assert!(exps_abreast == exps[16..] && lns_abreast == lns[16..]);
    let mut edges = [f32::NEG_INFINITY; 16];
    edges[1..4].copy_from_slice(&[-1e30, 0.0, f32::NAN]);
    exp_and_ln(&mut edges, &mut [1.0; 16]);
    assert_eq!(edges[..3], [0.0, 0.0, 1.0]);
    assert!(edges[3].is_nan());
}

#[test]
fn a_kernel_leaves_the_floating_point_mode_as_it_was() {
    exp_and_ln(&mut [0.0; 16], &mut [1.0; 16]);
    assert!((std::hint::black_box(f32::MIN_POSITIVE) / 4.0).to_bits() > 0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn products_equal_the_triple_loop(m in 0..30usize, k in 1..40usize, n in 1..130usize) {
        let (a, b) = (integers(m, k, 1), integers(k, n, 2));
        let transposed = Matrix::from_fn(k, m, |r, c| a.row(c)[r]);
        let mut out = integers(m, n, 3);
        product(a.view(0..m), b.padded(), out.padded_mut());
        add_product(transposed.view(0..k).transposed(), b.padded(), out.padded_mut());
        for r in 0..m {
            for c in 0..n {
                prop_assert_eq!(out.row(r)[c], 2.0 * (0..k).map(|i| a.row(r)[i] * b.row(i)[c]).sum::<f32>());
            }
        }
    }

    #[test]
    fn rows_are_copied_without_their_padding(m in 0..20usize, n in 1..40usize) {
        let (from, mut to) = (integers(m, n, 7), vec![f32::NAN; m * n]);
        copy_rows((from.padded(), from.stride()), (&mut to, n), n);
        prop_assert_eq!(to, from.iter().flatten().copied().collect::<Vec<_>>());
    }

    #[test]
    fn row_products_equal_their_definitions(k in 1..40usize, n in 1..130usize) {
        let (a, b, mut out) = (integers(1, k, 4), integers(k, n, 5), Matrix::zeros(2, n));
        both_row_products(a.row(0), &b, &mut out);
        for c in 0..n {
            prop_assert_eq!(out.row(0)[c], (0..k).map(|i| a.row(0)[i] * b.row(i)[c]).sum::<f32>());
            prop_assert_eq!(out.row(1)[c], (0..k).map(|i| a.row(0)[i] + b.row(i)[c]).fold(f32::MIN, f32::max));
        }
    }

    #[test]
    fn softmax_ignores_the_padding(n in 1..70usize) {
        let logits = integers(3, n, 6);
        let mut logs = logits.clone();
        logs.padded_rows_mut(1..2)[n..].fill(f32::NAN);
        let mut probabilities = logs.clone();
        softmax(&mut probabilities);
        log_softmax(&mut logs);
        for r in 0..3 {
            let total: f32 = logits.row(r).iter().map(|x| x.exp()).sum();
            for c in 0..n {
                let expected = logits.row(r)[c].exp() / total;
                prop_assert!((probabilities.row(r)[c] - expected).abs() < 1e-6);
                prop_assert!((logs.row(r)[c] - expected.ln()).abs() < 1e-5);
            }
        }
    }
}
