//! Packed products, and the simulator.

use std::io::Read;

use epiloom_assoc::Genotypes;
use epiloom_assoc::simulate::{Regions, Simulator};

use super::support::{assert_near, column, dense, unlinked};

#[test]
fn packed_products_equal_dense_ones_at_every_width() {
    let mut simulator = Simulator::new(1);
    for people in [1, 15, 16, 17, 67] {
        let genotypes = unlinked(&mut simulator, people, 7, 0.2);
        let x = dense(&genotypes);
        let values: Vec<f64> = (0..people).map(|_| simulator.normal() + 1.0).collect();
        let expected = x.transpose() * column(&values);
        for (snp, found) in genotypes.dots(7, |snp| snp, &values).into_iter().enumerate() {
            assert_near(found, expected[(snp, 0)], 1e-12);
            assert_near(
                genotypes.deviation(snp).powi(2),
                x.col(snp).squared_norm_l2() / people as f64,
                1e-12,
            );
            let mut unpacked = vec![0.0; people];
            genotypes.unpack(snp, 1.0, |value| value, &mut unpacked);
            assert_eq!(unpacked, x.col_as_slice(snp));
        }
        let weights = [0.5, -1.0, 0.0, 2.0, 3.0, -0.25, 1.0];
        let expected = &x * column(&weights);
        let found = genotypes.combine(&weights.into_iter().enumerate().collect::<Vec<_>>());
        (0..people).for_each(|person| assert_near(found[person], expected[(person, 0)], 1e-12));
    }
}

#[test]
fn plink_codes_count_the_first_allele_and_padding_is_ignored() {
    let bytes = [0b11_10_01_00, 0b00_01_10_10];
    let genotypes = Genotypes::from_plink(5, 1, |at, out| (&bytes[at as usize..]).read_exact(out)).unwrap();
    let counts: Vec<_> = (0..5).map(|person| genotypes.count(0, person)).collect();
    assert_eq!(counts, [Some(2), None, Some(1), Some(0), Some(1)]);
    assert_eq!(genotypes.mean(0), 1.0);
    assert_eq!(genotypes.select_people(&[1, 0]).missing(0).collect::<Vec<_>>(), [0]);
}

#[test]
fn any_people_keep_their_calls_when_selected() {
    let genotypes = unlinked(&mut Simulator::new(6), 70, 1100, 0.1);
    let people: Vec<usize> = (0..20).chain(23..57).chain([69, 21, 20]).chain(60..68).collect();
    let subset = genotypes.select_people(&people);
    for snp in 0..1100 {
        let counts: Vec<_> = people.iter().map(|&person| genotypes.count(snp, person)).collect();
        assert_eq!((0..people.len()).map(|row| subset.count(snp, row)).collect::<Vec<_>>(), counts);
        let called: Vec<f64> = counts.into_iter().flatten().map(f64::from).collect();
        assert_near(subset.mean(snp), called.iter().sum::<f64>() / called.len() as f64, 1e-12);
    }
}

#[test]
fn the_coalescent_has_wattersons_mean_and_recombination_narrows_the_spread() {
    let sites = |rho: f64| {
        let regions =
            Regions { people: 10, count: 1500, kilobases: 10.0, theta: 1.0, rho, least_frequency: 0.0 };
        let counts: Vec<f64> =
            Simulator::new(2).panel(&regions).snps.runs().iter().map(|run| run.len() as f64).collect();
        let mean = counts.iter().sum::<f64>() / 1500.0;
        (mean, counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>() / 1500.0)
    };
    let harmonic = |power: i32| (1..20).map(|i| f64::from(i).powi(-power)).sum::<f64>();
    let (linked, recombining) = (sites(0.0), sites(2.0));
    assert_near(linked.0, 10.0 * harmonic(1), 1.2);
    assert_near(recombining.0, 10.0 * harmonic(1), 1.0);
    assert_near(linked.1, 10.0 * harmonic(1) + 100.0 * harmonic(2), 30.0);
    assert!(recombining.1 < 0.5 * linked.1);
}
