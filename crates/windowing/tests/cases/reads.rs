//! Reads: which count, how depth is normalised, and what a control does.

use epiloom_windowing::AlignmentReader;

use crate::support::encode::{bam, cram, sam};
use crate::support::*;

/// Forward reads every `step` bases of a 100 kb contig, `fold` times as dense in 50,000..52,000.
fn library(step: u64, fold: u64) -> String {
    let extra = (1..fold).flat_map(|copy| (50_000 + copy..52_000).step_by(step as usize));
    let starts = (0..100_000).step_by(step as usize).chain(extra);
    starts.map(|start| format!("chr1\t{start}\t{}\tN\t0\t+\n", start + 36)).collect()
}

const BACKGROUND: usize = 100;
const ENRICHED: usize = 255;

#[test]
fn a_read_stands_for_200_bases_from_its_five_prime_end_in_every_format() {
    let mut lab = Lab::with_sizes("chr1\t1000\n");
    let reads = sam(1000, &[(0, 100, 30, 0, 0), (16, 796, 30, 0, 0)]);
    // 400 bases are covered of the 700 that the reads span.
    let expected = [0.5, 0.5, 0.0, 1.0, 0.0].map(|coverage| coverage * 700.0 / 400.0);
    assert_close(&lab.values("a.sam", &reads), &expected);
    assert_close(&lab.values("a.bam", bam(&reads)), &expected);
    assert_close(&lab.values("a.tagAlign", "chr1\t100\t136\tN\t0\t+\nchr1\t764\t800\tN\t0\t-\n"), &expected);
    assert_close(&lab.values("fragments.bedpe", "chr1\t100\t300\nchr1\t600\t800\n"), &expected);
    let pairs = "chr1\t100\t136\tchr1\t264\t300\nchr1\t764\t800\tchr1\t600\t636\nchr1\t0\t36\tchr2\t0\t36\n";
    assert_close(&lab.values("pairs.bedpe", pairs), &expected);

    let reference = lab.write("genome.fa", format!(">chr1\n{}\n", "A".repeat(1000)));
    lab.write("a.cram", cram(&reads, &reference));
    lab.refuses(&["a.cram"], &["a.cram", "--reference"]);
    lab.options.reference = Some(lab.write("other.fa", format!(">chr1\n{}\n", "C".repeat(1000))));
    lab.refuses(&["a.cram"], &["a.cram", "another reference"]);
    lab.options.reference = Some(reference);
    assert_close(&matrix(&lab.bin(&["a.cram"]), 0), &expected);
}

#[test]
fn a_pair_counts_once_as_its_fragment() {
    let pairs =
        [(99, 0, 30, 396, 400), (147, 396, 30, 0, -400), (163, 200, 30, 396, 200), (83, 396, 30, 200, -200)];
    let values = Lab::new().values("a.bam", bam(&sam(600, &pairs)));
    assert_close(&values, &[1.0 / 1.5, 2.0 / 1.5, 0.0]);
}

#[test]
fn what_an_analyst_would_drop_is_dropped_and_counted() {
    let lab = Lab::new();
    let flags_and_quality = [(0x400, 30), (0x100, 30), (0x800, 30), (0x200, 30), (0, 3), (4, 0), (0x41, 30)];
    let mut reads = vec![(0, 0, 30, 0, 0), (0, 200, 255, 0, 0)];
    reads.extend(flags_and_quality.map(|(flags, quality)| (flags, 500, quality, 900, 0)));
    let path = lab.write("a.bam", bam(&sam(1000, &reads)));
    let store = lab.bin(&["a.bam"]);
    assert_eq!(matrix(&store, 0), [1.0, 1.0, 0.0, 0.0, 0.0]);
    let counts = [
        "kept 2 of 9",
        "1 duplicate",
        "1 of low quality",
        "1 that failed",
        "2 secondary",
        "1 not properly",
        "1 unmapped",
    ];
    assert_noted(&store, &counts);

    let mut raw = Vec::new();
    let record = |read: epiloom_windowing::Alignment| {
        raw.push((read.flags.bits(), read.start, read.mapping_quality));
        Ok(())
    };
    AlignmentReader::open(path, None).unwrap().for_each(record).unwrap();
    assert!(raw.into_iter().eq(reads.iter().map(|read| (read.0, read.1, read.2))));
}

#[test]
fn depth_does_not_change_the_values() {
    let lab = Lab::with_sizes("chr1\t100000\nchrM\t200\n");
    let shallow = lab.values("shallow.tagAlign", library(100, 5));
    assert!((shallow[BACKGROUND] - 0.93).abs() < 0.01 && (shallow[ENRICHED] - 4.63).abs() < 0.02);
    let mitochondrial: String = (0..150).map(|start| format!("chrM\t{start}\t200\tN\t0\t+\n")).collect();
    for deep in [library(20, 5), library(100, 5) + &mitochondrial, library(10, 5).repeat(3)] {
        let deep = lab.values("deep.tagAlign", deep);
        for window in [BACKGROUND, ENRICHED] {
            assert!((deep[window] / shallow[window] - 1.0).abs() < 0.01, "{} in {window}", deep[window]);
        }
    }
}

#[test]
fn organelles_do_not_set_the_scale() {
    let lab = Lab::new();
    let nuclear = lab.values("a.tagAlign", library(100, 5));
    let pile =
        |contig: &str| String::from_iter((0..900).map(|at| format!("{contig}\t{at}\t1000\tN\t0\t+\n")));
    lab.write("a.tagAlign", library(100, 5) + &pile("mitochondrion_genome") + &pile("plastid"));
    let store = lab.bin(&["a.tagAlign"]);
    assert_eq!(matrix(&store, 0)[..nuclear.len()], nuclear);
    assert_eq!((spans(&store).len(), store.nuclear_spans(0).pop()), (3, Some(0..nuclear.len())));
}

#[test]
fn a_saturated_library_keeps_its_peaks() {
    let pile = |start: u64| format!("chr1\t{start}\t{}\tN\t0\t+\n", start + 36);
    let reads: String = (0..20_000).chain((0..9).flat_map(|_| 10_000..11_000)).map(pile).collect();
    let values = Lab::new().values("a.tagAlign", reads);
    assert_close(&[values[52] / values[20]], &[10.0]);
}

#[test]
fn replicates_are_pooled_and_a_repeated_file_counts_once() {
    let lab = Lab::new();
    let (one, two) = (library(100, 5), library(100, 1).replace("\t+", "\t-"));
    lab.write("one.tagAlign", &one);
    lab.write("two.tagAlign", &two);
    lab.write("sheet.tsv", "s\tA\tone.tagAlign\ns\tA\ttwo.tagAlign\ns\tA\t./two.tagAlign\n");
    let (pooled, joined) = (matrix(&lab.bin(&["sheet.tsv"]), 0), lab.values("both.tagAlign", one + &two));
    assert!(pooled.iter().zip(joined).all(|(pooled, joined)| (pooled - joined).abs() <= 0.005 * joined));
}

#[test]
fn a_control_takes_out_what_it_shares_and_nothing_else() {
    let lab = Lab::new();
    let alone = lab.values("s/A.tagAlign", library(25, 8));
    lab.write("s/Input.tagAlign", library(40, 1));
    let store = lab.bin(&["s"]);
    assert_eq!(track_names(&store), ["A"]);
    assert_noted(&store, &["Input.tagAlign", "control"]);
    assert_close(&matrix(&store, 0), &alone);

    lab.write("s/Input.tagAlign", library(40, 8));
    let corrected = matrix(&lab.bin(&["s"]), 0);
    assert!(alone[ENRICHED] > 7.0 && corrected[ENRICHED] < 1.2, "{}", corrected[ENRICHED]);
    assert_eq!(corrected[BACKGROUND], alone[BACKGROUND]);
}

#[test]
fn coverage_can_have_a_control_and_replicates() {
    let lab = Lab::new();
    lab.write("one.bedGraph", "c\t0\t30000\t8\n");
    lab.write("two.bedGraph", "c\t0\t1000\tNaN\nc\t1000\t30000\t4\n");
    lab.write("input.bedGraph", "c\t0\t20000\t1\nc\t20000\t30000\t4\n");
    lab.write("sheet.csv", "s,A,one.bedGraph,input.bedGraph\ns,A,two.bedGraph,input.bedGraph\n");
    let values = matrix(&lab.bin(&["sheet.csv"]), 0);
    assert_close(&[values[0], values[50], values[125]], &[8.0, 6.0, 3.0]);
}

/// Reads every `step` bases in these ranges of kilobases.
fn scattered(ranges: &[(u64, u64)], step: usize) -> String {
    let starts = ranges.iter().flat_map(|(start, end)| (start * 1000..end * 1000).step_by(step));
    starts.map(|start| format!("chr1\t{start}\t{}\tN\t0\t+\n", start + 36)).collect()
}

#[test]
fn a_megabase_in_which_no_track_has_a_read_is_no_data() {
    let mut lab = Lab::with_sizes("chr1\t9000000\n");
    lab.write("s/A.tagAlign", scattered(&[(2000, 2500), (3400, 4000), (6000, 7000)], 200));
    lab.write("s/B.tagAlign", scattered(&[(1500, 4000), (6000, 7000)], 20_000));
    assert_eq!(spans(&lab.bin(&["s"])), [(7500, 20_000), (30_000, 35_000)]);
    lab.options.gaps = epiloom_windowing::GapPolicy::Zero;
    assert_eq!(spans(&lab.bin(&["s"])), [(0, 45_000)]);
}

#[test]
fn reads_from_small_parts_of_a_chromosome_are_called_out() {
    let lab = Lab::with_sizes("chr1\t1900000\n");
    lab.write("s/A.tagAlign", scattered(&[(800, 1100)], 200));
    assert_noted(&lab.bin(&["s"]), &["the reads lie in 0.3 of 1.9 Mb", "--regions"]);
}

#[test]
fn the_gaps_of_a_thin_library_are_zeros_that_count_in_its_average() {
    let lab = Lab::new();
    for step in [2000, 100_000, 800_000] {
        let values = lab.values("a.tagAlign", scattered(&[(0, 8000)], step));
        assert_close(&[values.iter().sum::<f32>() / values.len() as f32], &[1.0]);
    }
}

#[test]
fn a_nearly_empty_control_takes_out_only_its_piles() {
    let lab = Lab::new();
    let alone = lab.values("s/A.tagAlign", library(25, 8));
    let pile = |copies: u64| {
        String::from_iter((51_000..51_000 + copies).map(|at| format!("chr1\t{at}\t{}\tN\t0\t+\n", at + 36)))
    };
    let coverage = |height: u64| {
        let row = |at: u64| {
            format!("chr1\t{at}\t{}\t{}\n", at + 200, 0.01 * if at == 51_000 { height } else { 1 } as f64)
        };
        String::from_iter((0..100_000).step_by(1500).map(row))
    };
    let strays = scattered(&[(0, 100)], 1500);
    let controls = [
        ("IgG.tagAlign", [10, 150].map(|copies| pile(copies) + &strays)),
        ("IgG.bedGraph", [10, 150].map(coverage)),
    ];
    for (name, [few, many]) in controls {
        lab.write("sheet.csv", format!("s,A,s/A.tagAlign,{name}\n"));
        lab.write(name, few);
        let store = lab.bin(&["sheet.csv"]);
        assert_eq!(matrix(&store, 0), alone, "{name}");
        assert_noted(&store, &[name, "nearly empty"]);
        lab.write(name, many);
        assert!(matrix(&lab.bin(&["sheet.csv"]), 0)[ENRICHED] < alone[ENRICHED] / 2.0, "{name}");
    }
}

/// SAM on a chr1 and a chrM of 3,000 bases, from rows of flags, contig, start from 0, CIGAR, mate's start and length.
fn alignments(rows: &[(u16, &str, u64, &str, u64, i64)]) -> String {
    let row = |&(flags, contig, start, cigar, mate, length): &(u16, &str, u64, &str, u64, i64)| {
        let (name, mate) = if flags & 1 == 1 {
            (start.min(mate), format!("=\t{}", mate + 1))
        } else {
            (start, "*\t0".into())
        };
        let bases = format!("{}\t{}", "A".repeat(100), "I".repeat(100));
        format!("r{name}\t{flags}\t{contig}\t{}\t42\t{cigar}\t{mate}\t{length}\t{bases}\n", start + 1)
    };
    "@SQ\tSN:chr1\tLN:3000\n@SQ\tSN:chrM\tLN:3000\n".to_owned() + &rows.iter().map(row).collect::<String>()
}

fn with_reference() -> (Lab, std::path::PathBuf) {
    let mut lab = Lab::new();
    let reference = lab.write("genome.fa", format!(">chr1\n{0}\n>chrM\n{0}\n", "A".repeat(3000)));
    lab.options.reference = Some(reference.clone());
    (lab, reference)
}

fn covered(values: &[f32]) -> Vec<usize> {
    (0..values.len()).filter(|&window| values[window] > 0.0).collect()
}

#[test]
fn a_pair_lies_between_its_mates_whichever_comes_first() {
    let (lab, reference) = with_reference();
    let mates = [(83, "chr1", 1300, "100M", 1000, -400), (163, "chr1", 1000, "100M", 1300, 400)];
    for rows in [alignments(&mates), alignments(&[mates[1], mates[0]])] {
        assert_eq!(covered(&lab.values("a.bam", bam(&rows))), [5, 6]);
        assert_eq!(covered(&lab.values("a.cram", cram(&rows, &reference))), [5, 6]);
    }
    let pairs = ".\t-1\t-1\tchr1\t9\t99\tu\t0\t.\t+\nchr1\t1000\t1100\tchr1\t1300\t1400\tp\t42\t+\t-\n\
        chr1\t9\t99\t.\t-1\t-1\tv\t0\t+\t.\n";
    for name in ["a.bedpe", "pairs.bed"] {
        assert_eq!(covered(&lab.values(name, pairs)), [5, 6], "{name}");
    }
}

#[test]
fn an_intron_has_no_coverage() {
    let (lab, reference) = with_reference();
    let single = alignments(&[(0, "chr1", 350, "50M1000N50M", 0, 0)]);
    let paired =
        alignments(&[(99, "chr1", 200, "100M", 350, 1250), (147, "chr1", 350, "50M1000N50M", 200, -1250)]);
    for rows in [single, paired] {
        for (name, content) in
            [("a.sam", rows.clone().into()), ("a.bam", bam(&rows)), ("a.cram", cram(&rows, &reference))]
        {
            assert_eq!(covered(&lab.values(name, content)), [1, 7], "{name}");
            assert_noted(&lab.bin(&[name]), &["kept 1 of 1"]);
        }
    }
    let blocks = ["+", "-"]
        .map(|strand| format!("chr1\t350\t1450\tr\t42\t{strand}\t350\t1450\t0\t2\t50,50\t0,1050\n"))
        .concat();
    assert_eq!(covered(&lab.values("a.bed", blocks)), [1, 7]);
}

#[test]
#[ignore = "needs samtools"]
fn the_cram_files_that_samtools_writes_give_the_windows_of_their_text() {
    let (mut lab, reference) = with_reference();
    let over_the_end = alignments(&[(0, "chr1", 1000, "100M", 0, 0), (0, "chrM", 2960, "100M", 0, 0)]);
    let mixed: Vec<_> =
        (100..900).map(|start| (0, ["chr1", "chrM"][start as usize % 2], start, "100M", 0, 0)).collect();
    let by_name =
        alignments(&[(83, "chr1", 1300, "100M", 1000, -400), (163, "chr1", 1000, "100M", 1300, 400)]);
    for (rows, format) in [(over_the_end, "cram"), (by_name, "cram"), (alignments(&mixed), "cram,no_ref=1")] {
        let expected = lab.values("a.sam", rows);
        let mut samtools = std::process::Command::new("samtools");
        samtools.args(["view", "-O", format, "-T"]).arg(&reference).arg(lab.path("a.sam"));
        let written = samtools.output().expect("samtools is not installed").stdout;
        lab.options.reference = (format == "cram").then(|| reference.clone());
        assert_close(&lab.values("a.cram", written), &expected);
    }
}

#[test]
fn odd_but_legal_alignment_files_lose_no_read() {
    let (mut lab, reference) = with_reference();
    let read = |name: &str, start: u32, quality: &str| {
        format!("{name}\t0\tchr1\t{start}\t60\t4M\t*\t0\t0\tAAAA\t{quality}\n")
    };
    let plain =
        alignments(&[]) + &read("a", 100, "IIII") + &read("b", 900, "IIII") + &read("c", 1500, "IIII");
    let odd =
        alignments(&[]) + &read("#a", 100, "IIII") + &read("b", 900, "\"II\"") + &read("track", 1500, "IIII");
    let expected = lab.values("a.sam", &plain);
    assert_close(&lab.values("a.sam", odd), &expected);
    let mut gunzipped = Vec::new();
    std::io::copy(&mut flate2::read::MultiGzDecoder::new(&bam(&plain)[..]), &mut gunzipped).unwrap();
    assert_close(&lab.values("a.bam", gunzipped), &expected);

    lab.write("twice.cram", cram(&plain, &reference).repeat(2));
    lab.options.reference = Some(reference);
    lab.refuses(&["twice.cram"], &["data follows its end"]);
}
