//! The single-marker test: each SNP in a regression of its own.

mod mixed;
mod ordinary;

use crate::maths::distributions::{chi_squared, student_log_p};
use crate::maths::quantile;
use crate::{Cohort, Result};
use mixed::Mixed;

/// A SNP cannot be tested when the covariates leave less than this share of its variance.
const LEAST_VARIANCE: f64 = 1e-6;

/// One SNP's test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// The change in the trait per A1 allele; zero if the SNP cannot be tested.
    pub beta: f64,
    /// Its standard error; NaN if the SNP cannot be tested.
    pub standard_error: f64,
    /// `-log10` of the two-sided p-value; NaN if the SNP cannot be tested.
    pub log_p: f64,
    /// The sum of squares of the SNP's counts, once whitened.
    pub information: f64,
}

impl Test {
    const UNTESTABLE: Self = Self { beta: 0.0, standard_error: f64::NAN, log_p: f64::NAN, information: 0.0 };

    /// Student's test from the sums of squares and products of a SNP `x` and a trait `y`.
    fn new(xx: f64, xy: f64, yy: f64, freedom: usize) -> Self {
        let (beta, freedom) = (xy / xx, freedom as f64);
        // A SNP may explain a Mendelian trait wholly.
        let unexplained = (yy - beta * xy).max(yy * f64::EPSILON);
        let standard_error = (unexplained / freedom / xx).sqrt();
        Self { beta, standard_error, log_p: student_log_p(beta / standard_error, freedom), information: xx }
    }
}

/// Tests each SNP: by the mixed model if the cohort has a kinship, else by [`test_unrelated`].
///
/// The mixed model's variance ratio is estimated anew with each SNP, as in GEMMA's `-lmm 1`, and a missing
/// call stands for the SNP's mean.
pub fn test(cohort: &Cohort, values: &[f64]) -> Result<Vec<Test>> {
    match &cohort.spectrum {
        Some(spectrum) => {
            let mixed = Mixed::new(cohort.genotypes(), spectrum, &cohort.adjusted(values)?);
            Ok(mixed.exact(cohort.genotypes().n_snps(), |snp| snp))
        }
        None => test_unrelated(cohort, values),
    }
}

/// As [`test()`], in a small part of the time, given the tests of [`test_unrelated`]. P-values above 0.01 are
/// approximate.
pub fn screen(cohort: &Cohort, values: &[f64], unrelated: Vec<Test>) -> Result<Vec<Test>> {
    let Some(spectrum) = &cohort.spectrum else { return Ok(unrelated) };
    Ok(Mixed::new(cohort.genotypes(), spectrum, &cohort.adjusted(values)?).screened(&unrelated))
}

/// Tests each SNP by least squares on the people who have a call for it, as PLINK's `--glm` does.
pub fn test_unrelated(cohort: &Cohort, values: &[f64]) -> Result<Vec<Test>> {
    Ok(ordinary::test(cohort, &cohort.adjusted(values)?))
}

/// The genomic inflation factor: the median chi-squared statistic over its value with no association.
pub fn inflation(tests: &[Test]) -> f64 {
    let mut log_ps: Vec<f64> = tests.iter().map(|test| test.log_p).filter(|log_p| !log_p.is_nan()).collect();
    if log_ps.is_empty() {
        return f64::NAN;
    }
    chi_squared(10f64.powf(-quantile(&mut log_ps, 0.5).min(300.0))) / chi_squared(0.5)
}
