//! Files of barcoded fragments, and the table that puts their cells in groups.

use crate::support::encode::bgzip;
use crate::support::*;

/// A fragment inside each of these windows, from that cell.
fn fragments(rows: &[(u64, &str)], rest: &str) -> String {
    let row = |(window, cell): &(u64, &str)| {
        format!("chr1\t{}\t{}\t{cell}{rest}\n", window * 200, window * 200 + 200)
    };
    "# pipeline_name=cellranger-atac\n".to_owned() + &rows.iter().map(row).collect::<String>()
}

const ROWS: [(u64, &str); 6] = [(0, "A-1"), (0, "B-1"), (0, "C-1"), (1, "A-1"), (1, "C-1"), (1, "D-1")];

fn lab(table: &str) -> Lab {
    let mut lab = Lab::new();
    lab.write("pbmc/fragments.tsv.gz", bgzip(fragments(&ROWS, "\t7")));
    lab.options.groups = Some(lab.write("pbmc/clusters.csv", table));
    lab
}

#[test]
fn each_row_is_one_fragment_whatever_its_count_and_strand() {
    let (lab, rows) = (
        Lab::new(),
        [(0, "AAACGAAAGACTCGGA"), (0, "TTTCGAAAGACTCGGA"), (0, "CCCCGAAAGACTCGGA"), (1, "TTTCGAAAGACTCGGA")],
    );
    for (name, rest) in [("H3K27ac_fragments.tsv", "-1\t9\t-"), ("H3K27ac.bed", "\t2"), ("H3K27ac.txt", "")] {
        assert_close(&lab.values(name, fragments(&rows, rest)), &[1.5, 0.5]);
    }
}

#[test]
fn a_folder_gives_its_fragment_files_and_one_without_a_mark_is_atac() {
    let lab = Lab::new();
    for name in ["x/pbmc_10k_fragments.tsv.gz", "y/H3K27ac_fragments.tsv.gz", "y/MYC_fragments.tsv.gz"] {
        lab.write(name, bgzip(fragments(&ROWS, "\t1")));
        lab.write(&format!("{name}.tbi"), "index");
    }
    lab.write("x/fragments_per_cell.tsv", "barcode\tcount\nA-1\t2\n");
    assert_eq!(track_names(&lab.bin(&["x"])), ["ATAC"]);
    assert_noted(&lab.bin(&["x"]), &["kept 6 of 6", "different cells", "cut sites"]);
    assert_eq!(track_names(&lab.bin(&["y"])), ["H3K27ac_fragments", "MYC_fragments"]);
}

#[test]
fn each_group_is_a_sample_however_the_table_was_written() {
    let tables = [
        "A-1\tT\nB-1\tT\nC-1\tNK\n",
        "Barcode,Cluster\nA-1,T\nB-1,T\nC-1,NK\nD-1,NA\nA-1,T\n",
        "\"\",\"x\"\n\"A-1\",\"T\"\n\"B-1\",\"T\"\n\"C-1\",\"NK\"\n",
        "nCount\tcell_type\nA-1\t9\tT\nB-1\t9\tT\nC-1\t9\tNK\n",
        "kind;barcode\nT;A-1\nT;B-1\nNK;C-1\n",
    ];
    for table in tables {
        let store = lab(table).bin(&["pbmc"]);
        assert_eq!(sample_names(&store), ["NK", "T"], "{table}");
        assert_close(&matrix(&store, 0), &[1.0, 1.0]);
        assert_close(&matrix(&store, 1), &[4.0 / 3.0, 2.0 / 3.0]);
    }
}

#[test]
fn groups_share_bulk_tracks_and_samples_keep_their_own_barcodes() {
    let lab = lab("barcode,group,sample\nA-1,T,pbmc\nB-1,NK,pbmc\nA-1,NK,spleen\n");
    lab.write("pbmc/H3K4me3.bedGraph", "chr1\t0\t400\t5\n");
    lab.write("spleen/fragments.tsv", fragments(&[(1, "A-1"), (0, "B-1")], "\t1"));
    let store = lab.bin(&["pbmc", "spleen"]);
    assert_eq!(sample_names(&store), ["pbmc_NK", "pbmc_T", "spleen_NK"]);
    assert_close(
        &[0, 1, 2].map(|sample| matrix(&store, sample)).concat(),
        &[1.0, 5.0, 0.0, 5.0, 1.0, 5.0, 1.0, 5.0, 0.0, NAN, 1.0, NAN],
    );
    assert_noted(&store, &["every group", "H3K4me3"]);
    lab.write("pbmc/clusters.csv", "A-1,T\n");
    lab.refuses(&["pbmc", "spleen"], &["clusters.csv", "column `sample`"]);
}

#[test]
fn a_table_that_does_not_fit_is_refused() {
    let faults: [(&str, &[&str]); 5] = [
        ("A,T\nB,T\n", &["none of its barcodes", "A-1", "A, B"]),
        ("A-1,T\nZ-1,NK\n", &["no barcode of the group NK"]),
        ("A-1,T\nA-1,NK\n", &["line 2", "A-1 in one group"]),
        ("A-1,T\n,NK\n", &["line 2", "a barcode"]),
        ("barcode,a,b\nA-1,T,9\n", &["`group`"]),
    ];
    faults.iter().for_each(|(table, words)| lab(table).refuses(&["pbmc"], words));
    let lab = lab("A-1,T\n");
    lab.write("a.bedGraph", "chr1\t0\t400\t5\n");
    lab.refuses(&["a.bedGraph"], &["clusters.csv", "barcodes"]);
}

#[test]
fn a_faulty_first_row_is_named() {
    let lab = Lab::new();
    lab.write("fragments.tsv", "chr1\t17,794\t17900\tACGTACGTACGTACGT-1\t1\n");
    lab.refuses(&["fragments.tsv"], &["line 1", "column 2", "17,794"]);
}
