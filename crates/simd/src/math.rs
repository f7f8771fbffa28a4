//! `exp` and `ln` on vectors, to about two units in the last place.

use std::f32::consts::{LN_2, LOG2_E};

use pulp::Simd;

const MANTISSA_BITS: u32 = 23;
/// The vectors that go through a function side by side. Each is one long chain of operations that wait for each other,
/// and a processor does not look far enough ahead to overlap them by itself.
const ABREAST: usize = 4;

/// `e^x` for `x` up to 88. It is exactly zero below -87, -inf included; NaN stays NaN.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    exp_abreast(simd, [x])[0]
}

/// The natural logarithm of a finite `x` of at least `f32::MIN_POSITIVE`.
#[inline(always)]
pub fn ln<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    ln_abreast(simd, [x])[0]
}

/// Replaces each of `values` by its [`exp`].
#[inline(always)]
pub fn exp_each<S: Simd>(simd: S, values: &mut [S::f32s]) {
    let (groups, rest) = values.as_chunks_mut::<ABREAST>();
    for group in groups {
        *group = exp_abreast(simd, *group);
    }
    for x in rest {
        *x = exp(simd, *x);
    }
}

/// Replaces each of `values` by its [`ln`].
#[inline(always)]
pub fn ln_each<S: Simd>(simd: S, values: &mut [S::f32s]) {
    let (groups, rest) = values.as_chunks_mut::<ABREAST>();
    for group in groups {
        *group = ln_abreast(simd, *group);
    }
    for x in rest {
        *x = ln(simd, *x);
    }
}

#[inline(always)]
fn exp_abreast<S: Simd, const N: usize>(simd: S, mut x: [S::f32s; N]) -> [S::f32s; N] {
    // Adding 1.5 * 2^23 rounds to an integer, and leaves it in the low bits. The 127 is the exponent's bias.
    let rounder = simd.splat_f32s(12_582_912.0 + 127.0);
    let (mut biased, mut r) = (x, x);
    for biased in &mut biased {
        *biased = simd.mul_add_e_f32s(*biased, simd.splat_f32s(LOG2_E), rounder);
    }
    // Cody and Waite's reduction: ln 2 in two parts, of which the first multiplies n exactly.
    for part in [-0.693_359_4, 2.121_944_4e-4] {
        for i in 0..N {
            r[i] = simd.mul_add_e_f32s(simd.sub_f32s(biased[i], rounder), simd.splat_f32s(part), r[i]);
        }
    }
    let series = polynomial(simd, r, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    for i in 0..N {
        let power =
            simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(biased[i]), simd.splat_u32s(MANTISSA_BITS));
        let value = simd.mul_f32s(series[i], simd.transmute_f32s_u32s(power));
        x[i] =
            simd.select_f32s(simd.less_than_f32s(x[i], simd.splat_f32s(-87.0)), simd.splat_f32s(0.0), value);
    }
    x
}

#[inline(always)]
fn ln_abreast<S: Simd, const N: usize>(simd: S, mut x: [S::f32s; N]) -> [S::f32s; N] {
    // x = m * 2^n with m in [1/sqrt 2, sqrt 2), and ln m = 2 artanh s.
    let (low, one) = (std::f32::consts::FRAC_1_SQRT_2.to_bits(), simd.splat_f32s(1.0));
    let (mut bits, mut s, mut squares) = ([simd.splat_u32s(1.0f32.to_bits() - low); N], x, x);
    for i in 0..N {
        bits[i] = simd.add_u32s(simd.transmute_u32s_f32s(x[i]), bits[i]);
        let fraction = simd.and_u32s(bits[i], simd.splat_u32s((1 << MANTISSA_BITS) - 1));
        let m = simd.transmute_f32s_u32s(simd.add_u32s(fraction, simd.splat_u32s(low)));
        s[i] = simd.div_f32s(simd.sub_f32s(m, one), simd.add_f32s(m, one));
    }
    for i in 0..N {
        squares[i] = simd.mul_f32s(s[i], s[i]);
    }
    let series = polynomial(simd, squares, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]);
    for i in 0..N {
        let (exponent, two_23) =
            (simd.wrapping_dyn_shr_u32s(bits[i], simd.splat_u32s(MANTISSA_BITS)), 8_388_608.0f32);
        let n = simd.transmute_f32s_u32s(simd.or_u32s(exponent, simd.splat_u32s(two_23.to_bits())));
        let n = simd.sub_f32s(n, simd.splat_f32s(two_23 + 127.0));
        x[i] = simd.mul_add_e_f32s(n, simd.splat_f32s(LN_2), simd.mul_f32s(s[i], series[i]));
    }
    x
}

/// Horner's rule, with the highest power first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize, const TERMS: usize>(
    simd: S,
    x: [S::f32s; N],
    coefficients: [f32; TERMS],
) -> [S::f32s; N] {
    let mut sums = [simd.splat_f32s(coefficients[0]); N];
    for &c in &coefficients[1..] {
        for i in 0..N {
            sums[i] = simd.mul_add_e_f32s(sums[i], x[i], simd.splat_f32s(c));
        }
    }
    sums
}
