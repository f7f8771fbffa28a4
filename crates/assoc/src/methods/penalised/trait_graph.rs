//! The graph of traits that guides the fusion.

/// Two traits whose coefficients are drawn together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// The traits' indices, which differ.
    pub traits: [usize; 2],
    /// Their correlation. If it is negative, one trait's coefficient is drawn to minus the other's.
    pub correlation: f64,
}

/// How an edge's correlation `r` weights its penalty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EdgeWeight {
    /// 1: the graph-constrained form.
    Constant,
    /// `|r|`.
    #[default]
    Absolute,
    /// `r^2`.
    Squared,
}

impl EdgeWeight {
    pub(super) fn of(self, correlation: f64) -> f64 {
        match self {
            Self::Constant => 1.0,
            Self::Absolute => correlation.abs(),
            Self::Squared => correlation * correlation,
        }
    }
}

/// Edges between traits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TraitGraph {
    /// The edges.
    pub edges: Vec<Edge>,
}

impl TraitGraph {
    /// The pairs whose correlation exceeds `threshold` in size. A missing value is NaN.
    pub fn thresholded(traits: &[Vec<f64>], threshold: f64) -> Self {
        let pairs = (0..traits.len()).flat_map(|a| (a + 1..traits.len()).map(move |b| [a, b]));
        let edges = pairs
            .map(|[a, b]| Edge { traits: [a, b], correlation: Self::correlation(&traits[a], &traits[b]) });
        Self { edges: edges.filter(|edge| edge.correlation.abs() > threshold).collect() }
    }

    /// The groups of `traits` traits that edges join, each in the order of a depth-first walk.
    pub fn components(&self, traits: usize) -> Vec<Vec<usize>> {
        let mut unseen = vec![true; traits];
        let component = |first: usize| {
            let (mut members, mut waiting) = (Vec::new(), vec![first]);
            while let Some(next) = waiting.pop() {
                if std::mem::take(&mut unseen[next]) {
                    members.push(next);
                    let edges = self.edges.iter().filter(|edge| edge.traits.contains(&next));
                    waiting.extend(edges.flat_map(|edge| edge.traits));
                }
            }
            members
        };
        (0..traits).map(component).filter(|members| !members.is_empty()).collect()
    }

    /// The edges among some traits, which are numbered by their place in `members`.
    pub fn among(&self, members: &[usize]) -> Self {
        let place = |one: usize| members.iter().position(|&member| member == one);
        let edge =
            |edge: &Edge| Some(Edge { traits: [place(edge.traits[0])?, place(edge.traits[1])?], ..*edge });
        Self { edges: self.edges.iter().filter_map(edge).collect() }
    }

    /// Pearson's correlation among the people who have both values; zero if they are too few to tell.
    pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
        const LEAST_PAIRS: f64 = 10.0;
        let pairs = || a.iter().zip(b).filter(|(a, b)| !a.is_nan() && !b.is_nan());
        let count = pairs().count() as f64;
        let means = pairs().fold((0.0, 0.0), |sums, (a, b)| (sums.0 + a / count, sums.1 + b / count));
        let (aa, ab, bb) = pairs()
            .map(|(a, b)| (a - means.0, b - means.1))
            .fold((0.0, 0.0, 0.0), |sums, (a, b)| (sums.0 + a * a, sums.1 + a * b, sums.2 + b * b));
        if count < LEAST_PAIRS || aa == 0.0 || bb == 0.0 { 0.0 } else { ab / f64::sqrt(aa) / f64::sqrt(bb) }
    }
}
