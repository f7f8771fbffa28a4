//! The heterogeneous-stock mice (Valdar et al. 2006): known loci, permuted traits, and the solvers' times.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use epiloom_assoc::input::{Measurements, read_plink, read_vcf};
use epiloom_assoc::penalised::{EdgeWeight, GraphFused, Penalty, Solver, Training, TraitGraph};
use epiloom_assoc::simulate::{Simulator, write_table};
use epiloom_assoc::{Analysis, Cohort, Method, Options, Panel, Scaling, Source, analyse};
use rand::seq::SliceRandom;

use crate::table::Table;

const TRAITS: [&str; 2] = ["HDL", "ALP"];

fn with_defaults(method: Method, data: &Path, phenotypes: &Path, traits: &[&str]) -> Result<Analysis> {
    let options = Options {
        covariates: Some(data.join("covar.tsv")),
        traits: traits.iter().map(|&name| name.into()).collect(),
        ..Options::new(method, Source::Plink(data.join("mouse_hs")), phenotypes)
    };
    Ok(analyse(&options, &|_| ())?)
}

/// Prints where each method puts its largest effect, and what it finds in `count` permutations of each trait.
pub fn loci(data: &Path, count: u64, folder: &Path) -> Result<()> {
    let people = read_plink(&data.join("mouse_hs"))?.people;
    let (table, mut simulator) = (Measurements::read(&data.join("pheno.tsv"), &people)?, Simulator::new(0));
    let mut permuted = Vec::new();
    for name in TRAITS {
        let mut values = table.numbers(name, &mut Vec::new())?;
        let mut measured: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        for index in 0..count {
            measured.shuffle(simulator.random());
            values
                .iter_mut()
                .filter(|value| !value.is_nan())
                .zip(&measured)
                .for_each(|(value, new)| *value = *new);
            permuted.push((format!("{name}{index}"), values.clone()));
        }
    }
    let columns: Vec<_> = permuted.iter().map(|(name, values)| (name.as_str(), &values[..])).collect();
    write_table(&people, &columns, &folder.join("permuted.tsv"))?;

    let mut results =
        Table::new(&["Method", TRAITS[0], TRAITS[1], "Seconds", "Permuted traits with a finding"]);
    for method in [Method::Lasso, Method::Block] {
        let start = Instant::now();
        let analysis = with_defaults(method, data, &data.join("pheno.tsv"), &TRAITS)?;
        let seconds = start.elapsed().as_secs_f64();
        let largest = |beta: &[f64]| {
            let (snp, _) = analysis
                .snps
                .list
                .iter()
                .zip(beta)
                .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
                .expect("there are SNPs");
            format!("{}:{}", analysis.snps.chromosomes[snp.chromosome], snp.position)
        };
        let places: Vec<String> = analysis.traits.iter().map(|result| largest(&result.beta)).collect();
        let null = with_defaults(method, data, &folder.join("permuted.tsv"), &[])?.traits;
        let found = null.iter().filter(|result| !result.findings(method).is_empty()).count();
        let figures = [format!("{seconds:.1}"), format!("{found} of {}", null.len())];
        results.push([method.name().to_owned()].into_iter().chain(places).chain(figures));
    }
    println!("Where the largest effect lies, under defaults.\n\n{results}");
    Ok(())
}

/// Solves `RSS / 2 + 50 |B|_1 + 50 sum |r| |b_m - sign(r) b_l|` on one region and on the whole genome.
pub fn graph_problems(data: &Path) -> Result<()> {
    let mut results = Table::new(&["SNPs", "Edges", "Not zero", "Objective", "Gap", "Seconds"]);
    for Panel { people, genotypes, .. } in
        [read_vcf(&data.join("chr1_160-185Mb.vcf.gz"))?, read_plink(&data.join("mouse_hs"))?]
    {
        let table = Measurements::read(&data.join("pheno.tsv"), &people)?;
        // Coat colour is the one trait that is not quantitative.
        let names = table.names().filter(|&name| name != "Albino");
        let traits = names
            .map(|name| Ok(standardised(&table.numbers(name, &mut Vec::new())?)))
            .collect::<Result<Vec<_>>>()?;
        let (start, snps, scale) = (Instant::now(), genotypes.n_snps(), people.len() as f64);
        let (cohort, graph) =
            (Cohort::new(Arc::new(genotypes), &[], None)?, TraitGraph::thresholded(&traits, 0.3));
        let problem = |values: &Vec<f64>| Ok(cohort.problem(values, Scaling::PerAllele)?.in_trait_units());
        let problems = traits.iter().map(problem).collect::<Result<Vec<_>>>()?;
        let mut solver =
            GraphFused::new(problems.iter().map(Training::all).collect(), &graph, EdgeWeight::Absolute);
        let solution = solver.solve(Penalty { lambda: 50.0 / scale, gamma: 50.0 / scale }, 1e-9)?;
        let (objective, gap, seconds) =
            (solution.objective * scale, solution.gap * scale, start.elapsed().as_secs_f64());
        let size = solution.coefficients.iter().flatten().filter(|term| term.1.abs() > 1e-9).count();
        let figures = [format!("{objective:.5}"), format!("{gap:.1e}"), format!("{seconds:.3}")];
        results
            .push([snps, graph.edges.len(), size].map(|count| count.to_string()).into_iter().chain(figures));
    }
    println!("The graph-guided fused lasso on 21 traits.\n\n{results}");
    Ok(())
}

/// To a mean of zero and a variance of one, with zero for a missing value.
fn standardised(values: &[f64]) -> Vec<f64> {
    let measured = values.iter().filter(|value| !value.is_nan());
    let count = measured.clone().count() as f64;
    let mean = measured.clone().sum::<f64>() / count;
    let deviation = (measured.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    values.iter().map(|value| if value.is_nan() { 0.0 } else { (value - mean) / deviation }).collect()
}
