//! How files and folders become samples and tracks.

use crate::support::*;

const ROW: &str = "chr1\t0\t200\t1\n";

fn lab_with(names: &[&str]) -> Lab {
    let lab = Lab::new();
    for name in names {
        lab.write(name, ROW);
    }
    lab
}

#[test]
fn other_files_in_a_folder_do_not_become_tracks() {
    let others =
        ["regions.bed", "README", "names.tsv", "A.bam.bai", "._A.bedGraph", "old/C.bedGraph", "mine.bed"];
    let mut lab = lab_with(&["K562/A.bedGraph", "K562/B.rep1.bg.gz"]);
    for name in others {
        lab.write(&format!("K562/{name}"), "chr1\t0\t200\n");
    }
    lab.options.regions = Some(lab.path("K562/mine.bed"));
    let store = lab.bin(&["K562"]);
    assert_eq!((sample_names(&store), track_names(&store)), (vec!["K562"], vec!["A", "B.rep1"]));
    assert_noted(&store, &["not read as tracks: README, names.tsv, regions.bed, old"]);
}

#[test]
fn folders_are_samples_whose_tracks_match_by_name() {
    let names = ["all/GM/GM_CTCF.bedGraph", "all/K562/ctcf.bg"];
    let lab = lab_with(&names);
    for inputs in [&["all"][..], &["all/GM", "all/K562/"], &["all/GM/GM_CTCF.bedGraph", "all/GM/../K562"]] {
        let store = lab.bin(inputs);
        assert_eq!((store.samples().len(), store.tracks().len()), (2, 1), "{inputs:?}");
    }
}

#[test]
fn loose_files_are_one_sample_unless_their_names_repeat() {
    let lab = lab_with(&["x/A.bedGraph", "x/B.bedGraph", "y/B.bedGraph"]);
    assert_eq!(sample_names(&lab.bin(&["x/A.bedGraph", "x/B.bedGraph"])), ["x"]);
    assert_eq!(sample_names(&lab.bin(&["x/A.bedGraph", "y/B.bedGraph"])), ["sample"]);
    assert_eq!(sample_names(&lab.bin(&["x/A.bedGraph", "x/B.bedGraph", "y/B.bedGraph"])), ["x", "y"]);
}

#[test]
fn files_are_never_pooled_or_samples_joined_by_guess() {
    let lab = lab_with(&["x/A.bedGraph", "x/A.wig", "y/B.bedGraph", "p/tracks/A.bg", "q/tracks/A.bg"]);
    assert_eq!(track_names(&lab.bin(&["x"])), ["A.bedgraph", "A.wig"]);
    lab.refuses(&["p/tracks", "q/tracks"], &["has a track A already", "sample sheet"]);
    lab.refuses(&["p/tracks", "y"], &["shares no track", "it has A; they have B"]);
}

#[test]
fn the_word_control_names_a_control_unless_several_files_have_it() {
    let (lab, reads) = (Lab::new(), "chr1\t100\t136\tN\t1000\t+\n");
    lab.write("s/A.tagAlign", reads);
    lab.write("s/ENC1.control.se.tagAlign", reads);
    assert_eq!(lab.plan(&["s"]).unwrap().track_names(), ["A"]);
    lab.write("s/B_control.tagAlign", reads);
    assert_eq!(lab.plan(&["s"]).unwrap().track_names().len(), 3);
}
