//! Choosing the penalties of many traits.

use rayon::prelude::*;

use super::{EdgeWeight, Fit, GraphFused, Lasso, TraitGraph, Tuning, fit};
use crate::{Problem, Result};

/// Fits the lasso to one trait, whose rows are these `people`.
pub fn fit_lasso(problem: &Problem, people: &[usize], tuning: &Tuning) -> Result<Fit> {
    let tuning = Tuning { gamma: Some(0.0), ..tuning.clone() };
    fit(&[(problem, people)], &tuning, |mut trainings| Lasso::new(trainings.remove(0)))
}

/// Fits the graph-guided fused lasso, and gives each trait a fit that has its coefficients alone.
///
/// Unless `lambda` is fixed, each group of joined traits has its own penalties. Edges hold a trait's effects
/// back, so a `lambda` that suits joined traits would fill a lone one with false effects.
pub fn fit_graph(
    traits: &[(&Problem, &[usize])],
    graph: &TraitGraph,
    weight: EdgeWeight,
    tuning: &Tuning,
) -> Result<Vec<Fit>> {
    let groups = match tuning.lambda {
        Some(_) => vec![(0..traits.len()).collect()],
        None => graph.components(traits.len()),
    };
    let of_group = |members: &Vec<usize>| {
        let (traits, graph): (Vec<_>, _) =
            (members.iter().map(|&k| traits[k]).collect(), graph.among(members));
        let gamma = if graph.edges.is_empty() { Some(0.0) } else { tuning.gamma };
        match traits[..] {
            [(problem, people)] => fit_lasso(problem, people, tuning),
            _ => {
                fit(&traits, &Tuning { gamma, ..tuning.clone() }, |all| GraphFused::new(all, &graph, weight))
            }
        }
    };
    let mut fits = Vec::new();
    for (members, fit) in groups.iter().zip(groups.par_iter().map(of_group).collect::<Vec<_>>()) {
        let fit = fit?;
        fits.extend(members.iter().enumerate().map(|(place, &k)| (k, only(fit.clone(), place))));
    }
    fits.sort_by_key(|fit| fit.0);
    Ok(fits.into_iter().map(|fit| fit.1).collect())
}

fn only(mut fit: Fit, place: usize) -> Fit {
    for point in &mut fit.path {
        point.solution.coefficients = vec![point.solution.coefficients.swap_remove(place)];
    }
    fit
}
