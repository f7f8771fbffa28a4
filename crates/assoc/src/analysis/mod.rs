//! From files to results.

mod options;
mod results;
mod study;

pub use options::{Correction, Locus, Method, Options, Source};
pub use results::{Analysis, TraitResult};

use rayon::prelude::*;

use crate::bayes::{self, Structure};
use crate::input::{self, Classes, some_of};
use crate::penalised::{self, Fused, Ridge, TraitGraph};
use crate::{Cohort, Error, Problem, Result, Scaling};
use study::{Study, Trait};

/// Cohorts are prepared side by side while together they take about this many bytes.
const SHARED_MEMORY: usize = 1 << 30;
/// An inflation factor above this, or a duality gap above this share of the objective, earns a warning.
const HIGH_INFLATION: f64 = 1.2;
const WIDE_GAP: f64 = 1e-6;

/// Reads the inputs and runs the method on every trait. `progress` is told of each trait that is done.
pub fn analyse(options: &Options, progress: &(dyn Fn(&str) + Sync)) -> Result<Analysis> {
    options.check()?;
    let mut notes = Vec::new();
    let study = Study::read(options, &mut notes)?;
    if options.method == Method::Gflasso && study.traits.len() < 2 {
        return Err(Error::Invalid("gflasso needs at least two traits; for one, use lasso".into()));
    }
    let classes =
        options.annotation.as_ref().map(|path| Classes::read(path, &study.snps, &mut notes)).transpose()?;
    let gaps = (options.method == Method::Block).then(|| {
        let (gaps, unmapped) = input::gaps(&study.snps);
        if !unmapped.is_empty() {
            let chromosomes = some_of(unmapped, 3);
            notes.push(format!(
                "there is no genetic map for chromosome {chromosomes}, so physical distance is used"
            ));
        }
        gaps
    });
    let structure = Structure { gaps, classes: classes.as_ref().map(|classes| classes.of_snp.clone()) };
    let run = Run { options, study: &study, structure };

    let (mut traits, pending): (Vec<_>, Vec<_>) = run.each_trait(progress)?.into_iter().unzip();
    let pending: Vec<Pending> = pending.into_iter().flatten().collect();
    let graph =
        (!pending.is_empty()).then(|| run.all_traits(&pending, &mut traits, &mut notes)).transpose()?;
    let mut warnings = Vec::new();
    if options.correction == Correction::Auto && !study.is_corrected() {
        let warning = "relatedness is NOT corrected for: the SNPs are of one region, which cannot measure it; if \
                       the people may be related, give genome-wide genotypes with --relatedness-from";
        warnings.push(warning.into());
    }
    if study.snps.runs().len() == 1 && traits.iter().any(|result| result.inflation > HIGH_INFLATION) {
        notes.push("within one region or chromosome, a true effect raises the inflation factor too; only a scan of the genome shows whether relatedness is corrected for".into());
    }
    traits.iter().for_each(|result| run.caution(result, &mut warnings));
    Ok(Analysis { method: options.method, snps: study.snps, traits, graph, classes, notes, warnings })
}

struct Run<'a> {
    options: &'a Options,
    study: &'a Study,
    structure: Structure,
}

/// A trait that waits to be fitted with the others.
struct Pending {
    problem: Problem,
    people: Vec<usize>,
    /// What the covariates leave of it, for each genotyped person.
    adjusted: Vec<f64>,
}

type Outcome = (TraitResult, Option<Pending>);

impl Run<'_> {
    fn each_trait(&self, progress: &(dyn Fn(&str) + Sync)) -> Result<Vec<Outcome>> {
        let traits = &self.study.traits;
        let mut groups: Vec<(Vec<usize>, Vec<usize>)> = Vec::new();
        for (index, people) in traits.iter().map(Trait::people).enumerate() {
            match groups.iter_mut().find(|group| group.0 == people) {
                Some(group) => group.1.push(index),
                None => groups.push((people, vec![index])),
            }
        }
        let (people, snps) = (traits[0].values.len(), self.study.snps.list.len());
        let bytes =
            snps * (people / 4 + 200) + if self.study.is_corrected() { 48 * people * people } else { 0 };
        let together = (SHARED_MEMORY / bytes).clamp(1, rayon::current_num_threads());
        let of_group = |(people, members): &(Vec<usize>, Vec<usize>)| -> Result<Vec<(usize, Outcome)>> {
            let cohort = self.study.cohort(people).map_err(|error| traits[members[0]].blame(error))?;
            let of_trait = |&index: &usize| {
                let outcome = self
                    .one_trait(&traits[index], people, &cohort)
                    .map_err(|error| traits[index].blame(error))?;
                progress(&traits[index].name);
                Ok((index, outcome))
            };
            in_batches(members, together, of_trait)
        };
        let mut outcomes: Vec<_> = in_batches(&groups, together, of_group)?.into_iter().flatten().collect();
        outcomes.sort_by_key(|outcome| outcome.0);
        Ok(outcomes.into_iter().map(|outcome| outcome.1).collect())
    }

    fn one_trait(&self, one: &Trait, people: &[usize], cohort: &Cohort) -> Result<Outcome> {
        let Options { method, ref tuning, scaling, .. } = *self.options;
        let values: Vec<f64> = people.iter().map(|&person| one.values[person]).collect();
        let adjusted = cohort.adjusted(&values)?;
        let mut result = TraitResult::from_tests(method, &one.name, cohort, &adjusted)?;
        let scaled = |result: &TraitResult| -> Result<Problem> {
            let (problem, tests) = (cohort.problem(&values, scaling)?, result.tests.iter());
            Ok(match scaling {
                Scaling::Standardised => problem.standardised_by(tests.map(|test| test.information)),
                Scaling::PerAllele => problem,
            })
        };
        match method {
            Method::Marginal => result.beta = result.tests.iter().map(|test| test.beta).collect(),
            Method::Ridge => {
                // Ridge on the SNPs that measure relatedness is the mixed model: whitening would leave it nothing.
                let problem = match (&self.options.region, &self.options.relatedness_from) {
                    (None, None) => cohort.problem_unrelated(&values, scaling)?,
                    _ => scaled(&result)?,
                };
                result.record_fit(Ridge::new(&problem)?.fit(tuning.lambda), &problem);
            }
            Method::Lasso => {
                let problem = scaled(&result)?;
                result.record_fit(penalised::fit_lasso(&problem, people, tuning)?, &problem);
            }
            Method::Fused => {
                let (problem, runs) = (scaled(&result)?, self.study.snps.runs());
                let fit = penalised::fit(&[(&problem, people)], tuning, |mut one| {
                    Fused::new(one.remove(0), &runs)
                })?;
                result.record_fit(fit, &problem);
            }
            Method::Bayes | Method::Block => {
                let problem = cohort.problem(&values, Scaling::PerAllele)?;
                let information: Vec<f64> = result.tests.iter().map(|test| test.information).collect();
                let posterior =
                    bayes::sample(&problem, &information, &self.structure, &self.options.sampling)?;
                let coefficients = posterior.coefficients.iter().enumerate();
                result.beta = coefficients.map(|(snp, &value)| problem.per_allele(snp, value)).collect();
                result.posterior = Some(posterior);
            }
            Method::Gflasso => {
                let mut everyone = vec![f64::NAN; one.values.len()];
                people.iter().zip(adjusted).for_each(|(&person, value)| everyone[person] = value);
                let problem = scaled(&result)?;
                return Ok((result, Some(Pending { problem, people: people.to_vec(), adjusted: everyone })));
            }
        }
        Ok((result, None))
    }

    /// Fits the graph-guided fused lasso.
    fn all_traits(
        &self,
        pending: &[Pending],
        results: &mut [TraitResult],
        notes: &mut Vec<String>,
    ) -> Result<TraitGraph> {
        let Options { threshold, edge_weight, .. } = *self.options;
        let adjusted: Vec<Vec<f64>> = pending.iter().map(|one| one.adjusted.clone()).collect();
        let graph = match &self.options.graph {
            None => TraitGraph::thresholded(&adjusted, threshold),
            Some(path) => {
                let analysed: Vec<&str> = results.iter().map(|result| result.name.as_str()).collect();
                let known: Vec<&str> = self.study.known_traits.iter().map(String::as_str).collect();
                input::read_graph(path, &analysed, &known, |[a, b]| {
                    TraitGraph::correlation(&adjusted[a], &adjusted[b])
                })?
            }
        };
        if graph.edges.is_empty() {
            notes.push(format!("no two traits have a correlation above {threshold}, so nothing is fused"));
        }
        let traits: Vec<_> = pending.iter().map(|one| (&one.problem, &one.people[..])).collect();
        let fits = penalised::fit_graph(&traits, &graph, edge_weight, &self.options.tuning)?;
        for ((result, one), fit) in results.iter_mut().zip(pending).zip(fits) {
            result.record_fit(fit, &one.problem);
        }
        Ok(graph)
    }

    fn caution(&self, result: &TraitResult, warnings: &mut Vec<String>) {
        let mut warn = |text: String| warnings.push(format!("{}: {text}", result.name));
        // In one region most SNPs may rightly be associated.
        if result.inflation > HIGH_INFLATION && self.study.snps.runs().len() > 1 {
            warn(format!(
                "the tests are inflated by a factor of {:.2}, so some findings may be false",
                result.inflation
            ));
        }
        if let Some(best) = result
            .fit
            .as_ref()
            .map(|fit| &fit.best().solution)
            .filter(|best| best.gap > WIDE_GAP * best.objective)
        {
            warn(format!(
                "the solver stopped with a duality gap of {:.1e} on an objective of {:.4}",
                best.gap, best.objective
            ));
        }
        if let Some(posterior) = &result.posterior {
            if posterior.standard_error > 2.0 * self.options.sampling.precision {
                let error = posterior.standard_error;
                warn(format!(
                    "the chains disagree: an inclusion probability has a standard error of {error:.2} (see pip_se); raise --sweeps"
                ));
            }
            if posterior.active > bayes::MOST_ACTIVE as f64 * 0.8 {
                warn(format!(
                    "the model is near its limit of {} SNPs with an effect; analyse one --region at a time",
                    bayes::MOST_ACTIVE
                ));
            }
        }
    }
}

/// Runs `work` on `together` items at a time. The error is the first in order, whichever thread met one first.
fn in_batches<T: Sync, U: Send>(
    items: &[T],
    together: usize,
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    items.chunks(together).flat_map(|batch| batch.par_iter().map(&work).collect::<Vec<_>>()).collect()
}
