//! However the work is cut up, the calls are the same.

use crate::data;
use crate::sandbox::Sandbox;

fn experiment() -> Sandbox {
    let sandbox = Sandbox::new();
    data::write_experiment(&sandbox, data::bed);
    sandbox
}

#[test]
fn the_thread_count_changes_no_byte() {
    let sandbox = experiment();
    // Long enough to be parsed in several blocks.
    sandbox.write("reads/a", data::bed(0, 2).repeat(30));
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            (sandbox.run("BinarizeBed -b 3 -t %t -o %o @sizes @reads @controlled %"), sandbox.files("ours"))
        })
    });
    assert!(one == four);
}

#[test]
fn a_row_without_a_strand_is_found_in_any_block() {
    let sandbox = experiment();
    // Rows of one length, of which a block holds a whole number: the fault comes first in one, or after others.
    for rows in [4096, 8192, 8193] {
        sandbox.write("reads/a", "chr1\t10000\t10036\tread000000\t0\t+\n".repeat(rows) + "chr1\t1\t37\n");
        sandbox.assert_refused(
            "BinarizeBed @sizes @reads @plain %",
            &[&format!("line {}: expected a strand", rows + 1)],
        );
    }
}

#[test]
fn a_set_without_reads_is_written_and_stacked_names_must_differ() {
    let sandbox = experiment();
    sandbox.write("reads/none", "# no peak\n");
    sandbox.write("table", "A\tm\td\nA\tn\tnone\n");
    sandbox.run("BinarizeBed -peaks -splitcols -m 1 @sizes @reads @table @calls");
    let whole = sandbox.output_of("BinarizeBed -peaks @sizes @reads @table %");
    assert_eq!(sandbox.output_of("MergeBinary @calls %"), whole);

    sandbox.write("table", "A_B\tc\td\nA\tB_c\te\n");
    sandbox.assert_refused("BinarizeBed -stacked @sizes @reads @table %", &["line 2", "column A_B_c"]);
}

#[test]
fn sets_of_columns_merge_into_the_whole() {
    let sandbox = experiment();
    sandbox.write("table", "A\tm\td\nA\tn\te\nB\tm\te\nA\tm\ta\n");
    let whole = sandbox.output_of("BinarizeBed -stacked -t %counts @sizes @reads @table %calls");
    sandbox.run("BinarizeBed -stacked -splitcols -m 2 -t @counts @sizes @reads @table @calls");
    let mut merged = sandbox.output_of("MergeBinary @calls %calls");
    merged.extend(sandbox.output_of("MergeBinary -t signal @counts %counts"));
    assert_eq!(merged, whole);

    sandbox.run("BinarizeBed -stacked -splitcols -m 2 -k 1 @sizes @reads @table %");
    assert_eq!(
        (sandbox.files("ours/SET1").len(), sandbox.files("ours/SET2")),
        (0, sandbox.files("calls/SET2"))
    );
    sandbox.assert_refused(
        "BinarizeBed -splitcols -m 2 -k 2 @sizes @reads @table %",
        &["-k must be from 0 to 1"],
    );
}

#[test]
fn one_part_of_the_rows_is_that_of_the_whole() {
    let sandbox = experiment();
    sandbox.write("table", "A\tm\td\nA\tn\te\n");
    let mut whole = sandbox.output_of("BinarizeBed -peaks -splitrows -j 50 @sizes @reads @table %");
    whole.retain(|name, _| name.contains(".2_"));
    assert_eq!(whole.len(), 2);
    assert_eq!(sandbox.output_of("BinarizeBed -peaks -splitrows -j 50 -i 2 @sizes @reads @table %"), whole);
    assert!(sandbox.run("BinarizeBed -peaks -i 1 @sizes @reads @table %").contains("none is written"));
}

#[test]
fn a_thousand_stacked_columns_each_keep_their_peaks() {
    let sandbox = Sandbox::new();
    sandbox.write("sizes", "c\t5000\n");
    let mut table = String::new();
    for column in 0..1000 {
        sandbox.write(&format!("peaks/{column}"), format!("c\t{}\t{}\n", 5 * column, 5 * column + 5));
        table += &format!("c{column:03}\tm\t{column}\n");
    }
    sandbox.write("table", table);
    let files = sandbox.output_of("BinarizeBed -stacked -peaks -b 1 @sizes @peaks @table %");
    let rows = files["genome_c_binary.txt"].lines().skip(2);
    let present = rows.map(|row| (row.len(), row.find('1'), row.rfind('1')));
    assert!(present.eq((0..5000).map(|bin| (1999, Some(bin / 5 * 2), Some(bin / 5 * 2)))));
}

#[test]
fn more_cells_than_are_counted_at_once_are_all_written() {
    let sandbox = Sandbox::new();
    sandbox.write("sizes", "c\t70\n");
    (0..70).for_each(|cell| sandbox.write(&format!("peaks/{cell}"), format!("c\t{cell}\t{}\n", cell + 1)));
    sandbox.write("table", (0..70).map(|cell| format!("c{cell}\tm\t{cell}\n")).collect::<String>());
    let files = sandbox.output_of("BinarizeBed -peaks -b 1 @sizes @peaks @table %");
    for cell in 0..70 {
        assert_eq!(
            files[&format!("c{cell}_c_binary.txt")].lines().skip(2).position(|row| row == "1"),
            Some(cell)
        );
    }
}
