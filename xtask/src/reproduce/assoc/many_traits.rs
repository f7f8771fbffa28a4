//! The ROC of the graph-guided fused lasso against methods that take each trait alone (slides 39 and 40).

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use epiloom_assoc::penalised::{self, EdgeWeight, TraitGraph, Tuning};
use epiloom_assoc::simulate::{Regions, Simulator};
use epiloom_assoc::{Cohort, Problem, Scaling, marginal};
use rand::seq::index;
use rayon::prelude::*;

use super::curves::{Ranking, mean_and_error};
use super::replicate::{lasso_scores, ridge_scores, sizes, tuning};
use crate::table::Table;

const SNPS: usize = 50;
const TRAITS: usize = 10;
/// The traits of each causal SNP: three groups, a SNP that two groups share, and one that all do.
const TARGETS: [Range<usize>; 12] =
    [0..3, 0..3, 0..3, 3..6, 3..6, 3..6, 6..10, 6..10, 6..10, 6..10, 0..6, 0..10];
const METHODS: [&str; 6] =
    ["marginal", "ridge", "lasso", "gflasso constant", "gflasso abs", "gflasso squared"];

/// The people, each effect per allele, and the correlation that makes an edge. The noise has unit variance.
type Setting = (usize, f64, f64);

/// The first is the base, of which each other changes one thing.
const SETTINGS: [Setting; 7] = [
    (100, 0.5, 0.3),
    (50, 0.5, 0.3),
    (200, 0.5, 0.3),
    (100, 0.3, 0.3),
    (100, 0.8, 0.3),
    (100, 0.5, 0.1),
    (100, 0.5, 0.5),
];

/// Each method's ranking of all pairs of a trait and a SNP.
fn replicate((people, effect, threshold): Setting, seed: u64) -> Result<Vec<Ranking>> {
    let mut simulator = Simulator::new(seed);
    let regions = Regions { people, count: 5, kilobases: 20.0, theta: 1.0, rho: 1.0, least_frequency: 0.1 };
    let all = simulator.panel(&regions).genotypes;
    let genotypes = all.select_snps(&(0..SNPS).map(|i| i * all.n_snps() / SNPS).collect::<Vec<_>>());
    let causal = index::sample(simulator.random(), SNPS, TARGETS.len());
    let (mut truth, mut traits) = (vec![false; TRAITS * SNPS], Vec::new());
    for k in 0..TRAITS {
        let acting = causal.iter().zip(TARGETS).filter(|(_, targets)| targets.contains(&k));
        let effects: Vec<_> = acting.map(|(snp, _)| (snp, effect)).collect();
        effects.iter().for_each(|&(snp, _)| truth[k * SNPS + snp] = true);
        traits.push(simulator.phenotype(&genotypes, &effects, 1.0));
    }

    let cohort = Cohort::new(Arc::new(genotypes), &[], None)?;
    let mut scores = vec![Vec::new(); 3];
    let mut problems: Vec<Problem> = Vec::new();
    for values in &traits {
        let problem = cohort.problem(values, Scaling::PerAllele)?;
        scores[0].extend(marginal::test(&cohort, values)?.iter().map(|test| test.log_p));
        scores[1].extend(ridge_scores(&problem)?);
        scores[2].extend(lasso_scores(&problem)?);
        problems.push(problem);
    }
    let (graph, everyone) = (TraitGraph::thresholded(&traits, threshold), (0..people).collect::<Vec<_>>());
    let members: Vec<_> = problems.iter().map(|problem| (problem, &everyone[..])).collect();
    for weight in [EdgeWeight::Constant, EdgeWeight::Absolute, EdgeWeight::Squared] {
        let fits = penalised::fit_graph(&members, &graph, weight, &Tuning { steps: 50, ..tuning() })?;
        scores.push(fits.iter().zip(&problems).flat_map(|(fit, problem)| sizes(fit, problem)).collect());
    }
    Ok(scores.iter().map(|scores| Ranking::new(scores, &truth)).collect())
}

/// Prints the areas under the curves, and writes the curves into `folder`.
pub fn run(seeds: &Range<u64>, folder: &Path) -> Result<()> {
    let count = seeds.end - seeds.start;
    let mut table = Table::new(&[&["People", "Effect", "Cut-off"][..], &METHODS].concat());
    let mut curves =
        Table::new(&["people", "effect", "cutoff", "method", "false_positive_rate", "true_positive_rate"]);
    for setting in SETTINGS {
        let rankings: Vec<_> =
            seeds.clone().into_par_iter().map(|seed| replicate(setting, seed)).collect::<Result<_>>()?;
        let described = [setting.0.to_string(), setting.1.to_string(), setting.2.to_string()];
        let mut row = described.to_vec();
        for (index, &method) in METHODS.iter().enumerate() {
            let (mean, error) = mean_and_error(rankings.iter().map(|of| of[index].area_under_roc()));
            row.push(format!("{mean:.3} ({error:.3})"));
            for rate in (0..=50).map(|step| f64::from(step) / 50.0) {
                let recall = mean_and_error(rankings.iter().map(|of| of[index].recall_at(rate))).0;
                curves.push(described.iter().cloned().chain([
                    method.into(),
                    rate.to_string(),
                    format!("{recall:.4}"),
                ]));
            }
        }
        table.push(row);
    }
    println!(
        "Many traits. Mean area under the ROC curve (standard error) over {count} replicates.\n\n{table}"
    );
    curves.save(&folder.join("many-traits.roc.tsv"))
}
