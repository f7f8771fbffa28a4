//! Which window size a binarized file was made with. It does not say, but its rows fill their chromosomes.

/// The window sizes that people use.
pub const USUAL_WINDOWS: [u64; 16] =
    [10, 20, 25, 50, 100, 150, 200, 250, 300, 400, 500, 1000, 2000, 2500, 5000, 10_000];
/// An excerpt may fit its chromosome at another window size by chance. A fit counts at these odds against that.
const TELLING_ODDS: f64 = 400.0;
/// How many windows short of its chromosome a binarized file may end.
const MOST_WINDOWS_SHORT: u64 = 20;

/// The rows that a file has of a chromosome whose length is known.
#[derive(Clone, Copy, Debug)]
pub struct BinnedContig {
    /// The rows, of one window each.
    pub rows: u64,
    /// The chromosome's length, in bases.
    pub length: u64,
}

impl BinnedContig {
    /// Whether windows of this size would go past the chromosome's end.
    pub fn overruns(self, window: u64) -> bool {
        self.rows > self.length.div_ceil(window)
    }

    /// Whether windows of this size would end about where the chromosome does.
    pub fn fits(self, window: u64) -> bool {
        self.rows + MOST_WINDOWS_SHORT >= self.length / window && !self.overruns(window)
    }

    /// The chromosome's length over its rows.
    pub fn nearest_window(self) -> u64 {
        ((self.length + self.rows / 2) / self.rows.max(1)).max(1)
    }

    /// A window size that fits. Several may, so the closest usual one comes first.
    pub fn fitting_window(self) -> Option<u64> {
        let (nearest, rows) = (self.nearest_window(), self.rows.max(1));
        let usual = USUAL_WINDOWS.into_iter().min_by_key(|usual| usual.abs_diff(nearest));
        let others = [nearest, self.length / rows, self.length.div_ceil(rows)];
        usual.into_iter().chain(others).find(|&window| window > 0 && self.fits(window))
    }
}

/// Whether the chromosomes fit this window size too closely for that to be chance.
pub fn tells_window(contigs: &[BinnedContig], window: u64) -> bool {
    // Some whole number is always near, so an unusual size needs longer odds.
    let needed = if USUAL_WINDOWS.contains(&window) { TELLING_ODDS } else { TELLING_ODDS * window as f64 };
    log_odds(contigs, window) >= needed.ln()
}

/// The window size that the chromosomes [tell](tells_window) best. It is an unusual one only if no other will do.
pub fn telling_window(contigs: &[BinnedContig]) -> Option<u64> {
    // Scaffolds of a few windows fit the smaller sizes too.
    let usual = USUAL_WINDOWS.into_iter().filter(|&window| tells_window(contigs, window));
    let best = usual.max_by(|&a, &b| log_odds(contigs, a).total_cmp(&log_odds(contigs, b)));
    let nearest = contigs.iter().max_by_key(|contig| contig.rows).map(|contig| contig.nearest_window());
    best.or(nearest.filter(|&window| tells_window(contigs, window)))
}

fn log_odds(contigs: &[BinnedContig], window: u64) -> f64 {
    let of_one = |contig: &BinnedContig| {
        let short = (contig.length / window).saturating_sub(contig.rows);
        if contig.fits(window) {
            (contig.rows as f64 / (short + 2) as f64).max(1.0).ln()
        } else if contig.overruns(window) {
            f64::NEG_INFINITY
        } else {
            // One chromosome may be an excerpt, or cut short, among whole ones.
            -TELLING_ODDS.ln()
        }
    };
    contigs.iter().map(of_one).sum()
}

#[test]
fn many_scaffolds_do_not_outvote_a_chromosome() {
    let mut contigs = vec![BinnedContig { rows: 5, length: 1000 }; 40];
    contigs.extend([50_000, 777].map(|rows| BinnedContig { rows, length: 10_000_000 }));
    assert_eq!(telling_window(&contigs), Some(200));
}
