//! The single-marker tests against textbook formulas on dense matrices.

use std::sync::Arc;

use epiloom_assoc::simulate::Simulator;
use epiloom_assoc::{Cohort, Covariate, Genotypes, Kinship, Scaling, marginal};
use faer::Mat;

use super::support::{assert_near, column, dense, inverse, log_determinant, unlinked};

/// The last column's coefficient and standard error by generalised least squares, and the restricted likelihood.
fn least_squares(x: &Mat<f64>, y: &Mat<f64>, covariance: &Mat<f64>) -> [f64; 3] {
    let precision = inverse(covariance);
    let information = x.transpose() * &precision * x;
    let beta = inverse(&information) * x.transpose() * &precision * y;
    let (residual, freedom, last) = (y - x * &beta, (x.nrows() - x.ncols()) as f64, x.ncols() - 1);
    let rss = (residual.transpose() * &precision * &residual)[(0, 0)];
    let likelihood = -log_determinant(covariance) - log_determinant(&information) - freedom * rss.ln();
    [beta[(last, 0)], (rss / freedom * inverse(&information)[(last, last)]).sqrt(), likelihood]
}

fn study(missing: f64) -> (Genotypes, Covariate, Vec<f64>) {
    let mut simulator = Simulator::new(3);
    let genotypes = unlinked(&mut simulator, 50, 30, missing);
    let age = Covariate { name: "age".into(), values: (0..50).map(|_| 40.0 + simulator.normal()).collect() };
    let effects: Vec<_> =
        (0..30).map(|snp| (snp, if snp == 0 { 1.5 } else { 0.3 * simulator.normal() })).collect();
    let values = simulator
        .phenotype(&genotypes, &effects, 1.0)
        .iter()
        .zip(&age.values)
        .map(|(y, age)| y + age)
        .collect();
    (genotypes, age, values)
}

#[test]
fn each_snp_is_tested_on_the_people_who_have_a_call() {
    let (genotypes, age, values) = study(0.04);
    let cohort = Cohort::new(Arc::new(genotypes.clone()), std::slice::from_ref(&age), None).unwrap();
    for (snp, test) in marginal::test(&cohort, &values).unwrap().into_iter().enumerate() {
        let called: Vec<_> =
            (0..50).filter_map(|person| Some((person, genotypes.count(snp, person)?))).collect();
        let x = Mat::from_fn(called.len(), 3, |r, c| [1.0, age.values[called[r].0], called[r].1.into()][c]);
        let y = Mat::from_fn(called.len(), 1, |r, _| values[called[r].0]);
        let [beta, standard_error, _] = least_squares(&x, &y, &Mat::identity(called.len(), called.len()));
        assert_near(test.beta, beta, 1e-9);
        assert_near(test.standard_error, standard_error, 1e-9);
    }
}

#[test]
fn the_mixed_model_estimates_its_variance_ratio_with_each_snp() {
    let (genotypes, age, values) = study(0.0);
    let (counts, kinship) = (dense(&genotypes), Kinship::new(&genotypes));
    let cohort = Cohort::new(Arc::new(genotypes), std::slice::from_ref(&age), Some(&kinship)).unwrap();
    let (tests, products) = (marginal::test(&cohort, &values).unwrap(), &counts * counts.transpose());
    for snp in 0..3 {
        let x = Mat::from_fn(50, 3, |r, c| [1.0, age.values[r], counts[(r, snp)]][c]);
        let fit = |step: i32| {
            let ratio = (f64::from(step) / 100.0).exp();
            least_squares(
                &x,
                &column(&values),
                &Mat::from_fn(50, 50, |r, c| ratio * products[(r, c)] + f64::from(r == c)),
            )
        };
        let best = (-500..100).map(fit).max_by(|a, b| a[2].total_cmp(&b[2])).unwrap();
        assert_near(tests[snp].beta, best[0], 2e-3 * best[1]);
        assert_near(tests[snp].standard_error, best[1], 2e-3 * best[1]);
    }
}

#[test]
fn a_tests_information_standardises_the_whitened_snp() {
    let (genotypes, age, values) = study(0.04);
    let kinship = Kinship::new(&genotypes);
    for kinship in [None, Some(&kinship)] {
        let cohort = Cohort::new(Arc::new(genotypes.clone()), std::slice::from_ref(&age), kinship).unwrap();
        let information = marginal::test(&cohort, &values).unwrap().into_iter().map(|test| test.information);
        let problem = cohort.problem(&values, Scaling::PerAllele).unwrap().standardised_by(information);
        let columns = problem.columns(&(0..30).collect::<Vec<_>>());
        columns.col_iter().for_each(|column| assert_near(column.squared_norm_l2(), 50.0, 1e-3));
    }
}

#[test]
fn a_screen_is_exact_for_small_p_values_and_close_for_the_rest() {
    let mut simulator = Simulator::new(7);
    // Everyone has a twin, so relatedness matters.
    let twins: Vec<usize> = (0..200).map(|person| person / 2).collect();
    let mut genotypes = unlinked(&mut simulator, 100, 3000, 0.01).select_people(&twins);
    genotypes.push(&[1; 200]);
    let effects: Vec<_> = (0..300).map(|snp| (snp, 0.1 * simulator.normal())).collect();
    let (values, kinship) = (simulator.phenotype(&genotypes, &effects, 1.0), Kinship::new(&genotypes));
    let cohort = Cohort::new(Arc::new(genotypes), &[], Some(&kinship)).unwrap();
    let (exact, plain) =
        (marginal::test(&cohort, &values).unwrap(), marginal::test_unrelated(&cohort, &values));
    let screened = marginal::screen(&cohort, &values, plain.unwrap()).unwrap();
    for (found, expected) in screened.iter().zip(&exact[..3000]) {
        assert_near(found.log_p, expected.log_p, if expected.log_p > 2.0 { 1e-4 } else { 0.1 });
    }
    assert!(exact.iter().any(|test| test.log_p > 2.0) && screened[3000].log_p.is_nan());
    assert_near(marginal::inflation(&screened), marginal::inflation(&exact), 0.02);
}

#[test]
fn p_values_follow_students_distribution_and_a_constant_snp_has_none() {
    let mut genotypes = Genotypes::new(6);
    genotypes.push(&[0, 0, 0, 1, 1, 1]);
    genotypes.push(&[2; 6]);
    let cohort = Cohort::new(Arc::new(genotypes), &[], None).unwrap();
    let tests = marginal::test(&cohort, &[1.0, 2.0, 3.0, 3.0, 4.0, 5.0]).unwrap();
    // On four degrees of freedom, p = 1 - s (3 - s^2) / 2 with s^2 = t^2 / (4 + t^2); here t^2 = 6.
    assert_near(10f64.powf(-tests[0].log_p), 1.0 - 0.6f64.sqrt() * 1.2, 1e-12);
    assert!(tests[1].log_p.is_nan() && tests[1].beta == 0.0);
}

#[test]
fn a_p_value_too_small_for_a_float_keeps_its_logarithm() {
    let genotypes = unlinked(&mut Simulator::new(4), 1000, 1, 0.0);
    let values = Simulator::new(5).phenotype(&genotypes, &[(0, 1.0)], 0.01);
    let test = marginal::test(&Cohort::new(Arc::new(genotypes), &[], None).unwrap(), &values).unwrap()[0];
    let leading_term = 499.0 * (1.0 + (test.beta / test.standard_error).powi(2) / 998.0).log10();
    assert!(test.log_p > 1000.0);
    assert_near(test.log_p, leading_term, 2.0);
}
