//! ChromHMM's binarized and signal files.

use epiloom_windowing::TrackKind;

use crate::support::encode::gzip;
use crate::support::*;

fn ones(contig: &str, rows: usize) -> String {
    format!("cell\t{contig}\nA\n") + &"1\n".repeat(rows)
}

#[test]
fn cells_are_samples_and_marks_are_matched_by_name() {
    let lab = Lab::new();
    lab.write("in/x_chr2_binary.txt", "K 562\tchr2\nA\tB\n1\t0\n2\t1\n0\t0\n");
    lab.write("in/x_chr10_binary.txt", "K 562\tchr10\nB\tA\n1\t0\n");
    lab.write("in/y_chr2_binary.txt", "GM\tchr2\nB\n1\n1\n0\n");
    let store = lab.bin(&["in"]);
    assert_eq!(sample_names(&store), ["GM", "K_562"]);
    assert_close(&matrix(&store, 1), &[0.0, 1.0, 1.0, 0.0, NAN, 1.0, 0.0, 0.0]);
    assert_close(&matrix(&store, 0), &[NAN, NAN, NAN, 1.0, NAN, 1.0, NAN, 0.0]);
    assert_eq!([store.kind(0, 0), store.kind(0, 1)], [None, Some(TrackKind::Binary)]);
    assert_eq!(spans(&store), [(1, 4)]);
}

#[test]
fn a_file_may_end_20_windows_short_or_one_partial_window_over() {
    let lab = Lab::with_sizes("chr1\t10050\n");
    for (rows, fits) in [(29, false), (30, true), (50, true), (51, true), (52, false)] {
        lab.write("c_binary.txt", ones("chr1", rows));
        match lab.try_bin(&["c_binary.txt"]) {
            Ok(store) => {
                assert!(fits, "{rows} rows");
                assert_eq!(spans(&store), [(0, rows)]);
                assert_eq!(store.layout().region_of(50..51).end, 10_050);
                assert!(matrix(&store, 0)[..rows].iter().all(|&call| call == 1.0));
            }
            Err(error) => assert!(!fits, "{error}"),
        }
    }
}

#[test]
fn the_wrong_window_size_is_caught_and_the_right_one_named() {
    let lab = Lab::with_sizes("chr1\t100000\n");
    lab.write("c_binary.txt", ones("chr1", 100));
    lab.refuses(&["c_binary.txt"], &["chr1 has 100 rows", "--window 1000"]);

    let mut lab = Lab::new();
    lab.write("c_binary.txt.gz", gzip(ones("chr21", 48_129)));
    lab.refuses(&["c_binary.txt.gz"], &["hg19", "--window 1000"]);
    lab.options.window = 1000;
    assert_eq!(lab.bin(&["c_binary.txt.gz"]).layout().n_windows(), 48_129);

    lab.options.window = 200;
    let names = [("chr21", 48_129), ("chr22", 51_304), ("chrX", 500)].map(|(contig, rows)| {
        lab.write(&format!("c_{contig}_binary.txt"), ones(contig, rows));
        format!("c_{contig}_binary.txt")
    });
    lab.refuses(&names.each_ref().map(String::as_str), &["hg19", "--window 1000"]);
}

#[test]
fn errors_count_repeated_lines() {
    let lab = Lab::new();
    let start = "c\tchr1\nA\tB\n".to_owned() + &"0\t0\n".repeat(50_000);
    lab.write("c_binary.txt", start.clone() + "0\t3\n");
    lab.refuses(&["c_binary.txt"], &["line 50003", "0, 1 or 2 in column 2", "\"3\""]);
    lab.write("c_binary.txt", start + "0");
    lab.refuses(&["c_binary.txt"], &["line 50003", "2 values", "found 1"]);
}

#[test]
fn files_of_one_cell_must_agree() {
    let lab = Lab::new();
    lab.write("a_binary.txt", ones("chr1", 3));
    lab.write("b_binary.txt", ones("1", 3));
    lab.write("c_binary.txt", "cell\tchr2\nB\n1\n");
    lab.refuses(&["a_binary.txt", "b_binary.txt"], &["b_binary.txt", "also in", "a_binary.txt"]);
    lab.refuses(&["a_binary.txt", "c_binary.txt"], &["c_binary.txt", "(A), found B"]);
}

#[test]
fn minus_one_in_a_signal_file_is_missing() {
    assert_close(&Lab::new().values("c_signal.txt", "c\tchr1\nA\n3\n-1\n0\n"), &[3.0, NAN, 0.0]);
}
