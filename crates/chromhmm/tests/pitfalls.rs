//! The situations in which ChromHMM's users get a wrong result, or a failure without a cause.

use epiloom_chromhmm::ModelFile;

use crate::data;
use crate::sandbox::Sandbox;

const BINARIZE: &str = "BinarizeBed @sizes @reads @plain %";

fn experiment() -> Sandbox {
    let sandbox = Sandbox::new();
    data::write_experiment(&sandbox, data::bed);
    sandbox
}

/// The calls of the only mark on chr1, as one string.
fn calls_of(sandbox: &Sandbox, flags: &str, name: &str, content: &str) -> String {
    sandbox.write("sizes", "chr1\t2000\n");
    sandbox.write(name, content);
    sandbox.write("table", format!("A\tm\t{name}\n"));
    let files = sandbox.output_of(&format!("BinarizeBed {flags} @sizes @ @table %"));
    files["A_chr1_binary.txt"].lines().skip(2).collect()
}

#[test]
fn the_wrong_bin_size_is_caught_before_training() {
    let sandbox = Sandbox::new();
    sandbox.write("marks/A_chr1_binary.txt", data::binarized("A", "chr1", 1000, 1));
    sandbox.write("lengths", "chr1\t50020\n");
    sandbox.assert_refused(
        "LearnModel -l @lengths @marks % 3 none",
        &["chr1 has 1000 bins", "50 bases would fit"],
    );
    sandbox.write("whole/A_chr21_binary.txt", "A\tchr21\nm\n".to_owned() + &"0\n".repeat(48_129));
    sandbox.assert_refused("LearnModel @whole % 3 hg19", &["hg19", "at 1000 bases, not 200"]);
    sandbox.write("segments", "chr1\t0\t250\tE1\nchr1\t250\t300\tE2\n");
    sandbox.assert_refused("OverlapEnrichment @segments @segments %out", &["chr1:250", "-b"]);
}

#[test]
fn the_bin_size_is_checked_for_any_assembly_whose_lengths_are_found() {
    let sandbox = Sandbox::new();
    let write = |chromosome: &str, bins: usize| {
        sandbox.write("marks/A_binary.txt", format!("A\t{chromosome}\nm\n") + &"0\n".repeat(bins));
    };
    for size in [1000, 5000, 73] {
        write("chrI", 15_072_434 / size);
        sandbox.assert_refused("LearnModel @marks % 2 ce11", &["ce11", &format!("at {size} bases, not 200")]);
    }
    sandbox.write("home/CHROMSIZES/mine.txt", "c\t2000150\n");
    sandbox.write("home/COORDS/mine/x.bed", "c\t0\t100\n");
    let line = "LearnModel -r 1 -noimage -u @home/COORDS @marks % 1 mine";
    write("c", 2000);
    sandbox.assert_refused(line, &["mine.txt at 1000 bases, not 200"]);
    write("c", 12_345);
    sandbox.assert_refused(line, &["c has 12345 bins of 200 bases", "2000150 bases"]);
    write("c", 777);
    assert_eq!(sandbox.output_of(line)["A_1_segments.bed"], "c\t0\t155400\tE1\n", "an excerpt is no fault");
    assert!(sandbox.run("LearnModel -r 1 -noimage @marks % 1 mine").contains("the bin size is not checked"));
}

#[test]
fn the_right_bin_size_is_advised_even_beside_a_partial_chromosome() {
    let sandbox = Sandbox::new();
    let write = |chromosome: &str, bins: usize| {
        let rows = format!("A\t{chromosome}\nm\n") + &"0\n".repeat(bins);
        sandbox.write(&format!("marks/A_{chromosome}_binary.txt"), rows);
    };
    write("chrI", 15_072_434 / 5000);
    sandbox.write("lengths", "chrI\t15072434\n");
    sandbox.assert_refused("LearnModel -l @lengths @marks % 2 ce11", &["(-b 5000)"]);
    write("chrII", 15_279_421 / 5000);
    write("chrX", 1000);
    sandbox.assert_refused("LearnModel @marks % 2 ce11", &["at 5000 bases, not 200"]);
    let said = sandbox.run("LearnModel -b 5000 -r 1 -noimage -noenrich @marks % 1 ce11");
    assert!(!said.contains("not checked"), "{said}");

    sandbox.write("others/A_binary.txt", "A\tCHROMOSOME_I\nm\n0\n1\n");
    let said = sandbox.run("LearnModel -r 1 -noimage -noenrich @others % 1 ce11");
    assert!(said.contains("none of the chromosomes CHROMOSOME_I"), "{said}");
}

#[test]
fn anchor_files_with_one_stem_keep_a_table_each() {
    let sandbox = Sandbox::new();
    sandbox.write("CHROMSIZES/toy.txt", "chr1\t200000\n");
    sandbox.write("genes", "#bin\n1\tg\tchr1\t+\t5000\t9000\t0\t0\t1\t5000,\t9000,\n");
    sandbox.run("ConvertGeneTable -u @COORDS -v @ANCHORS @genes GENCODE.v44 toy");
    sandbox.write("marks/A_chr1_binary.txt", data::binarized("A", "chr1", 1000, 1));
    let files = sandbox.output_of("LearnModel -r 1 -noimage -u @COORDS -v @ANCHORS @marks % 2 toy");
    assert_eq!(files.keys().filter(|name| name.ends_with("_neighborhood.txt")).count(), 2);
}

#[test]
fn segments_end_with_their_chromosome() {
    let sandbox = Sandbox::new();
    sandbox.write("marks/A_binary.txt", "A\tchr21\nm\n".to_owned() + &"0\n".repeat(23_355));
    for assembly in ["hg38", "GRCh38"] {
        let files =
            sandbox.output_of(&format!("LearnModel -b 2000 -r 1 -noimage -noenrich @marks % 1 {assembly}"));
        assert_eq!(files["A_1_segments.bed"], "chr21\t0\t46709983\tE1\n");
    }
}

#[test]
fn lengths_from_another_assembly_are_caught() {
    let sandbox = experiment();
    sandbox.write("sizes", "chr1\t30123\nchr2\t21999\n");
    sandbox.assert_refused(BINARIZE, &["chr1 30123", "another assembly"]);
    data::write_experiment(&sandbox, data::bam);
    sandbox.write("sizes", "chr1\t60131\n");
    sandbox.assert_refused("BinarizeBam @sizes @reads @plain %", &["60130", "60131", "another assembly"]);
    sandbox.write("sizes", "chr1\t30000\n");
    assert!(sandbox.run("BinarizeBam @sizes @reads @plain %").contains("reads past that are left out"));
}

#[test]
fn chromosome_names_are_matched_or_shown() {
    let sandbox = experiment();
    let clean = sandbox.output_of(BINARIZE);
    sandbox.write("reads/a", data::bed(0, 2).replace("chr", ""));
    sandbox.write("reads/d", data::bed(3, 3).replace("chr", "Chr"));
    assert_eq!(sandbox.output_of(BINARIZE), clean);
    sandbox.write("reads/a", data::bed(0, 2).replace("chr", "NC_"));
    sandbox.assert_refused(BINARIZE, &["reads/a", "NC_1", "chr1"]);
}

#[test]
fn an_untidy_table_is_read_as_meant_and_its_paths_are_checked_first() {
    let sandbox = experiment();
    let clean = sandbox.output_of(BINARIZE);
    let table = sandbox.read("plain");
    sandbox.write("plain", format!("\u{feff}cell\tmark\tfile\r\n\r\n{}", table.replace('\n', " \r\n")));
    assert_eq!(sandbox.output_of(BINARIZE), clean);
    sandbox.write("plain", table + "Z\tm2\tlost.bed\n");
    sandbox.assert_refused(BINARIZE, &["line 6", "lost.bed"]);
}

#[test]
fn files_without_strands_are_read_as_what_they_are() {
    let sandbox = Sandbox::new();
    let peaks = "chr1\t150\t450\tp\t0\t.\nchr1\t1000\t1200\tp\t0\t.\n";
    assert_eq!(calls_of(&sandbox, "", "x.bed", peaks), "1110010000");
    assert_eq!(calls_of(&sandbox, "", "x.narrowPeak", "chr1\t390\t410\tp\t0\t.\n"), "0110000000");
    let reads = "chr1\t380\t400\tr\t0\t.\n".repeat(20) + "chr1\t1500\t1536\tr\t0\t.\n";
    assert_eq!(calls_of(&sandbox, "", "x.bed", &reads), "0100000000");
}

#[test]
fn more_states_than_patterns_give_a_usable_model() {
    let sandbox = Sandbox::new();
    let rows = data::cut(data::binarized("A", "chr1", 2000, 1).split_once('\n').unwrap().1, &[0, 3]);
    sandbox.write("marks/A_chr1_binary.txt", "A\tchr1\n".to_owned() + &rows);
    let said = sandbox.run("LearnModel -noimage @marks % 10 none");
    assert!(said.contains("of the 10 states start from random emissions"), "{said}");
    assert!(said.contains("enrichments are skipped"), "{said}");
    assert_eq!(ModelFile::read(sandbox.path("ours/model_10.txt")).unwrap().n_states(), 10);
    assert!(sandbox.read("ours/A_10_segments.bed").contains("\t400000\tE"));
}

#[test]
fn a_bad_row_or_a_truncated_file_is_named_with_its_cause() {
    let sandbox = experiment();
    for (tail, cause) in [
        ("chr1\t10\n", "line 2: expected an end position in column 3"),
        ("chr1\t10\tx\n", "line 2: expected an end position in column 3, found \"x\""),
        ("chr1\t10\t4", "line 2: expected an end of at least 10"),
        ("chr1\t10\t46\tre", "line 2: expected a strand"),
    ] {
        sandbox.write("reads/a", format!("chr1\t1\t37\tread\t0\t+\n{tail}"));
        sandbox.assert_refused(BINARIZE, &["reads/a", cause]);
    }
    sandbox.write("marks/A_c_binary.txt", "A\tc\nm\tn\n0\t1\n0\n");
    sandbox.assert_refused("LearnModel @marks % 2 none", &["A_c_binary.txt, line 4: expected 2 values"]);
    sandbox.write("model", "1\t1\tE\t-1.0\t1\nprobinit\t1\t1.0\n");
    sandbox.assert_refused("Reorder @model %", &["model", "lacks the row `transitionprobs 1 1`"]);
}

#[test]
fn anchors_may_be_bed_gtf_or_gff3() {
    let sandbox = Sandbox::new();
    sandbox.write("segments", data::segments(5, |state| format!("E{state}")));
    let output = |content: &str| {
        sandbox.write("anchors", content);
        sandbox.output_of("NeighborhoodEnrichment -noimage @segments @anchors %out")
    };
    let clean = output("chr1\t5000\t+\nchr2\t8999\t-\n");
    assert_eq!(output("chr1\t5000\t7000\tg\t0\t+\nchr2\t6000\t9000\th\t0\t-\n"), clean);
    for (kind, attributes) in [("transcript", "gene_id \"g\";"), ("mRNA", "ID=g")] {
        let row = |place: &str, span: &str, strand: char| {
            format!("{place}\tx\t{kind}\t{span}\t.\t{strand}\t.\t{attributes}\n")
        };
        assert_eq!(output(&(row("chr1", "5001\t7000", '+') + &row("chr2", "6001\t9000", '-'))), clean);
    }
}

#[test]
fn missing_signal_is_left_out_of_the_background() {
    let sandbox = Sandbox::new();
    sandbox.write("signal/A_c_signal.txt", "A\tc\nm\n".to_owned() + &"-1\n".repeat(50) + "2\n1\n3\n30\n");
    let calls = &sandbox.output_of("BinarizeSignal @signal %")["A_c_binary.txt"];
    assert_eq!(*calls, "A\tc\nm\n".to_owned() + &"2\n".repeat(50) + "0\n0\n0\n1\n");
}

#[test]
fn a_mark_that_a_cell_lacks_is_missing() {
    let sandbox = experiment();
    assert!(sandbox.run(BINARIZE).contains("B has no file for M1"));
    assert!(sandbox.read("ours/B_chr1_binary.txt").lines().skip(2).all(|row| row.starts_with("2\t")));
}

#[test]
fn stacked_cells_keep_their_own_columns() {
    let sandbox = experiment();
    sandbox.write("plain", "A\tm\td\nB\tm\te\n");
    let apart = sandbox.output_of(BINARIZE);
    let stacked = &sandbox.output_of("BinarizeBed -stacked @sizes @reads @plain %")["genome_chr1_binary.txt"];
    let rows = apart["A_chr1_binary.txt"].lines().zip(apart["B_chr1_binary.txt"].lines()).skip(2);
    assert_eq!(
        *stacked,
        "genome\tchr1\nA_m\tB_m\n".to_owned() + &rows.map(|(a, b)| format!("{a}\t{b}\n")).collect::<String>()
    );
}

#[test]
fn a_track_with_no_data_and_a_missing_length_are_named() {
    let sandbox = experiment();
    sandbox.write("reads/a", "track name=empty\n");
    assert!(sandbox.run(BINARIZE).contains("reads/a has no read in any bin"));
    sandbox.write("marks/A_chr9_binary.txt", data::binarized("A", "chr9", 10, 1));
    sandbox.assert_refused("LearnModel -l @sizes @marks % 2 none", &["lacks chr9"]);
}

#[test]
fn many_small_contigs_are_each_segmented() {
    let sandbox = Sandbox::new();
    for contig in 0..600 {
        let name = format!("s{contig}");
        sandbox.write(
            &format!("marks/A_{name}_binary.txt"),
            data::binarized("A", &name, contig % 40, contig as u64),
        );
    }
    sandbox.run("LearnModel -r 5 -noimage @marks % 4 none");
    let segments = epiloom_eval::Annotation::read(sandbox.path("ours/A_4_segments.bed")).unwrap();
    assert_eq!(segments.labelled().bases(), (0..600).map(|contig| contig % 40 * 200).sum::<u64>());
}

#[test]
fn an_interrupted_run_resumes_unless_its_input_has_changed() {
    let sandbox = Sandbox::new();
    let line = "LearnModel -p 1 -r 6 -nobed -noimage @marks @out 3 none";
    let interrupt = || {
        sandbox.write("out/model_3.txt/obstacle", "");
        sandbox.attempt(line).unwrap_err();
        std::fs::remove_dir_all(sandbox.path("out/model_3.txt")).unwrap();
    };
    sandbox.write("marks/A_c_binary.txt", data::binarized("A", "c", 900, 1));
    interrupt();
    assert!(sandbox.run(line).contains("resuming an interrupted run after its iteration 6"));
    sandbox.keep("out", "resumed");
    assert!(!sandbox.run(line).contains("resuming"));
    assert_eq!(sandbox.files("out"), sandbox.files("resumed"));
    sandbox.keep("out", "unbroken");

    // A checkpoint from the middle of training is a model after fewer iterations.
    interrupt();
    let checkpoint = sandbox.files("out").into_keys().next().unwrap();
    std::fs::remove_file(sandbox.path("out").join(&checkpoint)).unwrap();
    sandbox.run("LearnModel -p 1 -r 4 -nobed -noimage -holdroworder @marks % 3 none");
    sandbox.keep("ours/model_3.txt", &format!("out/{}", checkpoint.replace("trained", "training")));
    assert!(sandbox.run(line).contains("after its iteration 4"));
    assert_eq!(sandbox.files("out"), sandbox.files("unbroken"));
    sandbox.keep("out", "finished");

    interrupt();
    sandbox.write("marks/A_c_binary.txt", data::binarized("A", "c", 900, 2));
    assert!(!sandbox.run(line).contains("resuming"));
}

#[test]
fn a_name_of_several_words_survives_spaces_for_tabs() {
    let sandbox = Sandbox::new();
    sandbox.write("segments", "c 0 200 E1\n");
    sandbox.write("names", "E1 Strong enhancer\ne2 Tss\n");
    assert!(sandbox.run("MakeBrowserFiles -m @names @segments n %x").contains("the name of e2 is not used"));
    assert!(sandbox.read("ours/x_dense.bed").contains("\t1_Strong enhancer\t"));
}

#[test]
fn a_usage_error_is_an_error() {
    let sandbox = Sandbox::new();
    for (line, cause) in [
        ("", "Usage"),
        ("PruneStates a b", "PruneStates"),
        ("learnmodel in out 5", "<ASSEMBLY>"),
        ("LearnModel in out 0 hg19", "NUMSTATES"),
        ("LearnModel -b 0 in out 5 hg19", "-b"),
        ("LearnModel -m model in out 5 hg19", "-init load"),
        ("LearnModel -init load in out 5 hg19", "-m"),
        ("OverlapEnrichment -prior a b c", "'-prior'"),
        ("BinarizeBed -k 1 a b c d", "-splitcols"),
        ("BinarizeBed -i 1 a b c d", "-peaks"),
        ("OverlapEnrichment -signal -colfields 0,1,2 a b c", "-colfields"),
        ("BinarizeBam -paired -peaks a b c d", "'-paired'"),
        ("BinarizeSignal -p 0 a b", "-p"),
    ] {
        sandbox.assert_refused(line, &[cause]);
    }
}

#[test]
fn names_stay_text_in_pages_pictures_and_paths() {
    let sandbox = Sandbox::new();
    sandbox.write("marks/x_binary.txt", data::binarized("<i>\"#", "chr1", 300, 1).replace("K27ac", "<b>&"));
    sandbox.run("LearnModel -r 2 @marks % 2 <u>");
    let (page, picture) = (sandbox.read("ours/webpage_2.html"), sandbox.read("ours/emissions_2.svg"));
    assert!(
        page.contains("href=\"%3Ci%3E%22%23_2_dense.bed\"") && !page.contains("<i>") && !page.contains("<u>")
    );
    assert!(picture.contains("&lt;b&gt;&amp;") && !picture.contains("<b>"));
    assert!(std::fs::read(sandbox.path("ours/emissions_2.png")).unwrap().starts_with(b"\x89PNG"));

    sandbox.write("marks/x_binary.txt", data::binarized("../A", "chr1", 300, 1));
    sandbox.assert_refused("LearnModel @marks % 2 none", &["../A", "slash"]);
}
