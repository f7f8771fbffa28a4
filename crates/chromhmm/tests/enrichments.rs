//! Enrichments and browser tracks, on cases small enough to work out by hand.

use crate::data;
use crate::sandbox::Sandbox;

/// A quarter of 800 bases is in state 1.
fn segmented() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("segments", "c\t0\t200\tE1\nc\t200\t800\tE2\n");
    sandbox
}

/// The last column of a table.
fn last_column(table: &str) -> Vec<&str> {
    table.lines().skip(1).map(|row| row.rsplit('\t').next().unwrap()).collect()
}

#[test]
fn centres_have_p_values_and_count_as_one_base() {
    let sandbox = segmented();
    sandbox.write("sites", "c\t10\t13\nc\t11\t12\nc\t50\t51\n");
    let tables = |flags: &str| {
        sandbox.output_of(&format!("OverlapEnrichment -noimage -center {flags} @segments @sites %x"))
    };
    // Two distinct centres: 200/800 × 199/799. Three that may repeat: 1/64.
    assert_eq!(last_column(&tables("")["x_log10pvals.txt"]), ["1.20575", "0.00000", "0.2500000000"]);
    assert_eq!(
        last_column(&tables("-multicount")["x_log10pvals.txt"]),
        ["1.80618", "0.00000", "0.3750000000"]
    );
    assert_eq!(last_column(&tables("-multicount")["x.txt"]), ["4.00000", "0.00000", "0.3750000000"]);
    assert_eq!(
        last_column(&tables("-multicount -binres")["x_log10pvals.txt"]),
        ["1.80618", "0.00000", "75.0000000000"]
    );
    assert_eq!(Vec::from_iter(tables("-nopvals").into_keys()), ["x.txt"]);
}

#[test]
fn posteriors_weigh_each_state_in_one_cell_or_in_all() {
    let sandbox = segmented();
    sandbox.write("soft/A_2_c_posterior.txt", "A\tc\nE1\tE2\n0.75\t0.25\n2.5E-1\t0.75\n0\t1\n0\t1\n");
    // As -splitrows heads it.
    sandbox.write("soft/B_2_c_posterior.txt", "B\tc.0\nE1\tE2\n0\t1\n0\t1\n0\t1\n1\t0\n");
    sandbox.write("sites", "c\t100\t300\n");
    sandbox.write("anchors", "c\t450\t-\n");
    let table = |line: &str| sandbox.output_of(&format!("{line} %x")).remove("x.txt").unwrap();
    let overlap = "OverlapEnrichment -noimage -posterior";
    assert_eq!(
        last_column(&table(&format!("{overlap} -a A @soft @sites"))),
        ["2.00000", "0.66667", "25.0000000000"]
    );
    assert_eq!(
        last_column(&table(&format!("{overlap} @soft @sites"))),
        ["1.00000", "1.00000", "25.0000000000"]
    );
    sandbox.write("two", "c\t10\t20\nc\t610\t620\n");
    assert_eq!(
        last_column(&table(&format!("{overlap} -a A -binres @soft @two"))),
        ["1.50000", "0.83333", "50.0000000000"]
    );
    let around = table("neighborhoodsignal -noimage -posterior -a A -l 2 -r 2 @soft @anchors");
    assert_eq!(last_column(&around), ["3.00000", "0.33333"]);

    sandbox.assert_refused(&format!("{overlap} -a C @soft @sites %x"), &["no _posterior file of C", "A, B"]);
    sandbox.assert_refused(&format!("{overlap} @segments @sites %x"), &["POSTERIOR folder"]);
    sandbox.assert_refused("OverlapEnrichment @soft @sites %x", &["add -posterior"]);
    sandbox.write("soft/C_1_c_posterior.txt", "C\tc\nE1\n1\n");
    sandbox.assert_refused(&format!("{overlap} @soft @sites %x"), &["C_1_c", "its states are not those of"]);
}

#[test]
fn a_mark_s_signal_around_anchors_leaves_out_missing_bins() {
    let sandbox = segmented();
    sandbox.write("signal/A_c_signal.txt", "A\tc\nm\tn\n1\t0\n2\t-1\n3\t6\n10\t3\n");
    sandbox.write("anchors", "c\t250\t+\nc\t450\t-\n");
    let table = |command: &str, input: &str| {
        sandbox
            .output_of(&format!("{command} -noimage -l 0 -r 0 @{input} @anchors %x"))
            .remove("x.txt")
            .unwrap()
    };
    assert_eq!(table("NeighborhoodSignal", "signal"), "State (User order)\t0\n1\t0.62500\n2\t2.00000\n");
    assert_eq!(table("NeighborhoodSignal", "segments"), table("NeighborhoodEnrichment", "segments"));
    sandbox.write("signal/A_c_signal.txt", "A\tc\nm\tn\n1\t0\n2\t0\n3\t0\n");
    assert!(sandbox.run("NeighborhoodSignal -noimage @signal @anchors %x").contains("n is 0 everywhere"));
}

#[test]
fn a_signal_that_is_all_zero_or_negative_is_named() {
    let sandbox = segmented();
    sandbox.write("sites", "c\t100\t111\t0\t+\t0\nc\t500\t511\t0\t+\t-2\n");
    sandbox
        .assert_refused("OverlapEnrichment -signal @segments @sites %x", &["every signal in column 4 is 0"]);
    sandbox.assert_refused(
        "OverlapEnrichment -signal -colfields 0,1,2,5 @segments @sites %x",
        &["line 2", "at least 0"],
    );
    sandbox.assert_refused(
        "NeighborhoodEnrichment -signal -colfields 0,1,4,3 @segments @sites %x",
        &["every signal in column 4 is 0"],
    );
    sandbox.write("signal/A_c_signal.txt", "A\tc\nm\tn\n0\t3\n-1\t0\n");
    let said = sandbox.run("BinarizeSignal @signal %");
    assert!(said.contains("every signal of m in A is 0") && !said.contains("of n"), "{said}");
}

#[test]
fn a_model_in_place_of_another_file_is_named() {
    let sandbox = segmented();
    sandbox.write("model", data::model(-1.0, &[&[0.1, 0.2, 0.3], &[0.9, 0.1, 0.5]]));
    sandbox.write("tables/emissions_2.txt", "State (Emission order)\tm\tn\n1\t0.1\t0.2\n2\t0.9\t0.1\n");
    sandbox.write("order", "1\t2\n2\t1\n");
    sandbox.assert_refused("CompareModels @model @tables %x", &["is a model file", "emissions_N.txt"]);
    for line in [
        "OverlapEnrichment @model @segments %x",
        "NeighborhoodEnrichment @model @segments %x",
        "MakeBrowserFiles @model name %x",
        "Reorder -o @order -r @model %x @model %",
    ] {
        sandbox.assert_refused(line, &["is a model file", "CELL_N_segments.bed"]);
    }
    sandbox.assert_refused(
        "Reorder @tables/emissions_2.txt %",
        &["table of a model's parameters", "model_N.txt"],
    );
}

#[test]
fn segments_that_overlap_give_a_warning_and_the_last_row_wins() {
    let sandbox = segmented();
    sandbox.write("piled", "c\t0\t800\tE2\nc\t0\t200\tE1\n");
    let line = |name: &str| format!("OverlapEnrichment -noimage @{name} @segments %x");
    assert!(sandbox.run(&line("piled")).contains("segments overlap"));
    assert_eq!(sandbox.files("ours"), sandbox.output_of(&line("segments")));
}

#[test]
fn browser_tracks_may_go_without_their_headers() {
    let sandbox = segmented();
    sandbox.write("marks/A_c_binary.txt", data::binarized("A", "c", 200, 1));
    for (command, arguments) in
        [("MakeBrowserFiles", "@segments name %x"), ("LearnModel -r 2 -noimage", "@marks % 2 none")]
    {
        let [with, without] =
            ["", "-nobrowserheader"].map(|flag| sandbox.output_of(&format!("{command} {flag} {arguments}")));
        for (ending, headers) in [("_dense.bed", 1), ("_expanded.bed", 2)] {
            let name = with.keys().find(|name| name.ends_with(ending)).unwrap();
            assert_eq!(with[name].split_inclusive('\n').skip(headers).collect::<String>(), without[name]);
        }
    }
}
