//! Figures with a point for each SNP.

use std::collections::HashSet;

use epiloom_report::plot::{PALETTE, pen};
use epiloom_report::{Colour, Figure, Result, Series, XyChart};

use crate::{Analysis, Method, TraitResult};

const WIDE: (u32, u32) = (860, 200);
const GREY: Colour = [130, 136, 143];
/// The pixels within which points are merged.
const GRAIN: u32 = 3;
/// The regions that are drawn for a trait, and the SNPs on each side of one's lead.
const MOST_REGIONS: usize = 4;
const FLANK: usize = 60;
/// The heights that a QQ plot tells apart.
const QUANTILE_STEPS: usize = 4096;

type Point = (f64, f64);

/// One of the points in each small square, so that a figure's table does not grow with the SNPs.
fn thinned(points: impl Iterator<Item = Point>, across: (f64, f64), up: (f64, f64)) -> Vec<Point> {
    let [columns, rows] = [WIDE.0, WIDE.1].map(|pixels| pixels / GRAIN);
    let cell = |value: f64, (low, high): (f64, f64), cells: u32| {
        (((value - low) / (high - low) * f64::from(cells)) as u32).min(cells - 1)
    };
    let mut free = vec![true; (columns * rows) as usize];
    let mut take =
        |x, y| std::mem::take(&mut free[(cell(x, across, columns) * rows + cell(y, up, rows)) as usize]);
    points.filter(|&(x, y)| y.is_finite() && take(x, y)).collect()
}

fn position_label(chromosome: &str) -> String {
    format!("Position on chromosome {chromosome} (Mb)")
}

/// A value for each SNP, with the chromosomes end to end in alternating colours.
fn genome_chart(analysis: &Analysis, label: &str, value: impl Fn(usize) -> f64) -> XyChart {
    let (snps, runs) = (&analysis.snps, analysis.snps.runs());
    let megabases = |snp: usize| snps.list[snp].position as f64 / 1e6;
    let length: f64 = runs.iter().map(|run| megabases(run.end - 1) - megabases(run.start)).sum();
    let (up, space) =
        (pen::extent((0..snps.list.len()).map(&value)), 0.1 * length.max(1e-6) / runs.len() as f64);
    let mut chart =
        XyChart { frame: WIDE, y_includes: vec![0.0], ..XyChart::new("Chromosome", label, Vec::new()) };
    let mut start = megabases(0);
    let across = pen::extent([start, start + 1.1 * length]);
    for (index, run) in runs.iter().enumerate() {
        let (name, shift) =
            (&snps.chromosomes[snps.list[run.start].chromosome], start - megabases(run.start));
        let points = thinned(run.clone().map(|snp| (shift + megabases(snp), value(snp))), across, up);
        chart
            .series
            .push(Series { colour: Some([PALETTE[0], GREY][index % 2]), ..Series::points("", points) });
        let end = shift + megabases(run.end - 1);
        if runs.len() > 1 {
            chart.x_ticks.push((start.midpoint(end), name.clone()));
        } else {
            chart.x_label = position_label(name);
        }
        start = end + space;
    }
    chart
}

pub fn manhattan(analysis: &Analysis, result: &TraitResult, name: &str) -> Result<Figure> {
    let mut chart = genome_chart(analysis, "-log10 p", |snp| result.tests[snp].log_p);
    let (left, right) =
        pen::extent(chart.series.iter().flat_map(|series| &series.points).map(|point| point.0));
    let level = result.significance();
    chart
        .series
        .push(Series { colour: Some(PALETTE[1]), ..Series::line("", [(left, level), (right, level)]) });
    let caption =
        "Each SNP tested alone. Above the line it is significant at 5%, after Bonferroni's correction.";
    Ok(Figure::new(name, "Manhattan plot", &chart)?.caption(caption))
}

pub fn estimates(analysis: &Analysis, result: &TraitResult, name: &str) -> Result<Figure> {
    let Some(posterior) = &result.posterior else {
        let chart = genome_chart(analysis, "Effect per allele", |snp| result.beta[snp]);
        return Ok(Figure::new(name, "Effects", &chart)?
            .caption("All SNPs fitted together. The penalty shrinks every effect."));
    };
    let caption = match analysis.method {
        Method::Block => {
            "The probability that each SNP is in a run of SNPs with an effect, given all the others."
        }
        _ => "The probability that each SNP has an effect, given all the others.",
    };
    let chart = XyChart {
        y_includes: vec![0.0, 1.0],
        ..genome_chart(analysis, "Inclusion probability", |snp| posterior.inclusion[snp])
    };
    Ok(Figure::new(name, "Inclusion probabilities", &chart)?.caption(caption))
}

/// Close views of the inclusion probabilities around the first `findings`.
pub fn regions(
    analysis: &Analysis,
    result: &TraitResult,
    findings: &[usize],
    name: &str,
) -> Result<Vec<Figure>> {
    let Some(posterior) = &result.posterior else { return Ok(Vec::new()) };
    let (snps, runs) = (&analysis.snps, analysis.snps.runs());
    let mut windows: Vec<std::ops::Range<usize>> = Vec::new();
    for &lead in findings {
        if windows.len() < MOST_REGIONS && !windows.iter().any(|window| window.contains(&lead)) {
            let run = &runs[runs.partition_point(|run| run.end <= lead)];
            windows.push(lead.saturating_sub(FLANK).max(run.start)..(lead + FLANK + 1).min(run.end));
        }
    }
    let in_set: HashSet<usize> = posterior.sets.iter().flat_map(|set| &set.snps).copied().collect();
    let figure = |(window, number): (std::ops::Range<usize>, usize)| {
        let chromosome = &snps.chromosomes[snps.list[window.start].chromosome];
        let points = |inside: bool| {
            let members = window.clone().filter(|snp| in_set.contains(snp) == inside);
            members
                .map(|snp| (snps.list[snp].position as f64 / 1e6, posterior.inclusion[snp]))
                .collect::<Vec<_>>()
        };
        let series = vec![
            Series::points("other SNPs", points(false)),
            Series::points("in a credible set", points(true)),
        ];
        let chart = XyChart::new(position_label(chromosome), "Inclusion probability", series);
        let chart = XyChart { frame: (720, 200), y_includes: vec![0.0, 1.0], ..chart };
        let figure = Figure::new(
            &format!("{name}-{number}"),
            format!("Region {number}, on chromosome {chromosome}"),
            &chart,
        )?;
        Ok(figure.caption("A credible set holds at least one SNP with an effect, with a probability of 95%."))
    };
    windows.into_iter().zip(1..).map(figure).collect()
}

pub fn quantiles(result: &TraitResult, name: &str) -> Result<Figure> {
    // Sorting a million values would only set apart points that coincide. Each step keeps its largest.
    let observed = result.tests.iter().map(|test| test.log_p).filter(|log_p| log_p.is_finite());
    let up = pen::extent(observed.clone());
    let mut steps = vec![(0, 0.0f64); QUANTILE_STEPS];
    for log_p in observed {
        let step = ((up.1 - log_p) / (up.1 - up.0) * QUANTILE_STEPS as f64) as usize;
        let (count, largest) = &mut steps[step.min(QUANTILE_STEPS - 1)];
        (*count, *largest) = (*count + 1, largest.max(log_p));
    }
    let total: usize = steps.iter().map(|step| step.0).sum();
    let expected = |rank: usize| (total as f64 / (rank as f64 + 0.5)).log10();
    let ranked = steps.iter().flat_map(|&(count, log_p)| std::iter::repeat_n(log_p, count)).enumerate();
    // Far down the ranking, neighbouring ranks have nearly one expectation.
    let points = ranked
        .filter(|(rank, _)| *rank < 1024 || rank % 16 == 0)
        .map(|(rank, log_p)| (expected(rank), log_p));
    let points = thinned(points, (0.0, expected(0)), up);
    let chance =
        Series { colour: Some(PALETTE[1]), ..Series::line("", [(0.0, 0.0), (expected(0), expected(0))]) };
    let series = vec![chance, Series { colour: Some(PALETTE[0]), ..Series::points("", points) }];
    let caption = format!(
        "Points follow the line where SNPs have no effect. The inflation factor is {:.2}; with no correction it is {:.2}.",
        result.inflation, result.uncorrected_inflation
    );
    Ok(Figure::new(name, "QQ plot", &XyChart::new("Expected -log10 p", "Observed -log10 p", series))?
        .caption(caption))
}
