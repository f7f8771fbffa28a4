//! `epiloom label`, through the command, on simulated tracks.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const WINDOWS: usize = 3000;
const NAMES: [&str; 3] = ["Background", "Active_Promoter", "Kind<b>"];

/// A folder with the binarized samples `a` and `b`, and the labels of the first half of `a`.
struct Sandbox(tempfile::TempDir);

/// The label of a window. The samples have the same pattern, shifted.
fn truth(sample: usize, window: usize) -> usize {
    match (window + 37 * sample) % 100 {
        10..22 => 1,
        50..70 => 2,
        _ => 0,
    }
}

/// A number below 128 that looks random.
fn draw(sample: usize, window: usize, mark: usize) -> u64 {
    ((window * 2 + mark + sample * 7919) as u64).pow(2).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 57
}

/// Whether a mark is called: its own label's mark, with a tenth of the calls lost and a few false.
fn is_called(sample: usize, window: usize, mark: usize) -> bool {
    let draw = draw(sample, window, mark);
    if truth(sample, window) == mark + 1 { draw >= 13 } else { draw < 2 }
}

fn bed(windows: std::ops::Range<usize>, row: impl Fn(usize, usize, usize) -> String) -> String {
    let windows: Vec<usize> = windows.collect();
    let runs = windows.chunk_by(|&a, &b| truth(0, a) == truth(0, b));
    runs.map(|run| row(run[0] * 200, (run[0] + run.len()) * 200, truth(0, run[0]))).collect()
}

fn plain_row(start: usize, end: usize, label: usize) -> String {
    format!("chr1\t{start}\t{end}\t{}\n", NAMES[label])
}

impl Sandbox {
    fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for (sample, name) in ["a", "b"].into_iter().enumerate() {
            let mut text = format!("{name}\tchr1\nH3K4me3\tFactorX\n");
            for window in 0..WINDOWS {
                let [first, second] = [0, 1].map(|mark| u8::from(is_called(sample, window, mark)));
                writeln!(text, "{first}\t{second}").unwrap();
            }
            fs::create_dir(sandbox.path(name)).unwrap();
            sandbox.write(&format!("{name}/{name}_chr1_binary.txt"), &text);
        }
        sandbox.write("labels.bed", &bed(0..WINDOWS / 2, plain_row));
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The exit code and the messages.
    fn run(&self, words: &str) -> (Option<i32>, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_epiloom"));
        let output = command.args(words.split(' ')).current_dir(self.0.path()).output().unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
    }

    fn succeed(&self, words: &str) -> String {
        let (code, messages) = self.run(words);
        assert_eq!(code, Some(0), "{messages}");
        messages
    }

    /// The share of the windows in the second half that have their true label.
    fn accuracy(&self, annotation: &str, sample: usize) -> f64 {
        let mut right = 0;
        for row in self.read(annotation).lines().map(|line| line.split('\t').collect::<Vec<_>>()) {
            let [start, end] = [row[1], row[2]].map(|edge| edge.parse::<usize>().unwrap() / 200);
            right += (start.max(WINDOWS / 2)..end)
                .filter(|&window| NAMES[truth(sample, window)] == row[3])
                .count();
        }
        right as f64 / (WINDOWS / 2) as f64
    }
}

#[test]
fn every_method_labels_the_unlabelled_half_and_another_sample() {
    let sandbox = Sandbox::new();
    for method in ["m3n", "laplace", "pomen"] {
        sandbox.succeed(&format!("label a --labels labels.bed --method {method} -o {method}"));
        sandbox.succeed(&format!("decode b --model {method} -o {method}-b"));
        assert!(sandbox.accuracy(&format!("{method}/a.segments.bed"), 0) > 0.97, "{method}");
        assert!(sandbox.accuracy(&format!("{method}-b/b.segments.bed"), 1) > 0.97, "{method}");
        let states = sandbox.read(&format!("{method}/states.tsv"));
        let classes: Vec<_> =
            states.lines().skip(1).map(|row| row.split('\t').take(2).collect::<Vec<_>>()).collect();
        assert_eq!(
            classes,
            [["Active_Promoter", "promoter"], ["Background", "quiescent"], ["Kind<b>", "unknown"]]
        );
        let report = sandbox.read(&format!("{method}/report.html"));
        assert!(report.contains("Held-out confusion matrix") && report.contains("H3K4me3 -400 bp"));
        assert!(!report.contains("Kind<b>"));
    }
}

#[test]
fn threads_and_the_way_the_file_was_saved_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.succeed("label a --labels labels.bed -o one --threads 1");
    let rows = bed(0..WINDOWS / 2, |start, end, label| {
        format!("1\t{start}\t{end}\t{}\n", NAMES[label].replace('_', " "))
    });
    let reversed: Vec<&str> = rows.lines().rev().collect();
    sandbox.write(
        "saved.bed",
        &format!("\u{feff}track name=mine\r\n{}\0\r\n1\t400000\t500000\t.", reversed.join("\r\n")),
    );
    sandbox.succeed("label a --labels saved.bed -o three --threads 3");
    for file in ["a.segments.bed", "model.safetensors", "states.tsv"] {
        let [one, three] = ["one", "three"].map(|folder| fs::read(sandbox.path(folder).join(file)).unwrap());
        assert!(one == three, "{file}");
    }
}

#[test]
fn only_the_named_sample_and_the_training_regions_teach() {
    let sandbox = Sandbox::new();
    let wrong = bed(WINDOWS / 3..WINDOWS, |start, end, label| plain_row(start, end, (label + 1) % 3));
    let coloured = |start, end, label: usize| {
        format!("chr1\t{start}\t{end}\t{}\t0\t.\t{start}\t{end}\t1,2,{label}\n", NAMES[label])
    };
    sandbox.write("mixed.bed", &(bed(0..WINDOWS / 3, coloured) + &wrong));
    sandbox.write("regions.bed", "chr1\t0\t200000\n");
    sandbox.succeed("label b a --labels mixed.bed --sample a --train-regions regions.bed -o out");
    assert!(
        sandbox.accuracy("out/a.segments.bed", 0) > 0.97 && sandbox.accuracy("out/b.segments.bed", 1) > 0.97
    );
    assert!(sandbox.read("out/states.tsv").contains("#010201"));
}

#[test]
fn lone_curated_regions_find_narrow_elements() {
    // Each label's regions touch no other, so no step between labels is ever seen.
    let sandbox = Sandbox::new();
    let regions = [(10, 22, 1), (25, 47, 0), (50, 70, 2), (73, 100, 0)];
    let period =
        |first: usize| regions.map(|(a, b, label)| plain_row((first + a) * 200, (first + b) * 200, label));
    sandbox.write("lone.bed", &(0..6).flat_map(|i| period(200 * i)).collect::<String>());
    sandbox.succeed("label a --labels lone.bed -o out");
    assert!(sandbox.accuracy("out/a.segments.bed", 0) > 0.97);
}

#[test]
fn signal_labels_that_differ_in_level_alone_are_learnt_and_survive_a_missing_track() {
    // The middle level lies between the others, and the second track repeats the first.
    let sandbox = Sandbox::new();
    for (folder, tracks) in [("both", &["FactorX", "FactorY"][..]), ("one", &["FactorX"])] {
        fs::create_dir(sandbox.path(folder)).unwrap();
        for (index, track) in tracks.iter().enumerate() {
            let row = |window: usize| {
                let noise = draw(index, window, 0) as f64 / 128.0;
                let value = [0.5, 12.0, 4.0][truth(0, window)] * (0.75 + 0.5 * noise);
                format!("chr1\t{}\t{}\t{value}\n", window * 200, window * 200 + 200)
            };
            sandbox.write(&format!("{folder}/{track}.bedGraph"), &(0..WINDOWS).map(row).collect::<String>());
        }
    }
    sandbox.succeed("label both --labels labels.bed -o out");
    sandbox.succeed("decode one --model out -o lacking");
    assert!(sandbox.accuracy("out/both.segments.bed", 0) > 0.995);
    assert!(sandbox.accuracy("lacking/one.segments.bed", 0) > 0.99);
}

#[test]
fn unusable_labels_and_settings_name_their_cause_and_leave_nothing() {
    let sandbox = Sandbox::new();
    let good = sandbox.read("labels.bed");
    let unrelated: String = (0..400).map(|i| plain_row(i * 1400, (i + 1) * 1400, i % 2)).collect();
    let numbered: String =
        (0..200).map(|i| format!("chr1\t{}\t{}\tpeak{i}\n", i * 200, i * 200 + 200)).collect();
    let cases = [
        (good.replace("chr1", "chr9"), "a", "shares no chromosome"),
        (good.clone() + "chr1\t100\t300\tOther\n", "a", "chr1:100 is labelled both Background and Other"),
        (plain_row(0, 90_000, 1), "a", "a single label, Active_Promoter"),
        (plain_row(0, 90_000, 1) + "chr9\t0\t900\tOther\n", "a", "a single label where there is data"),
        (plain_row(0, 400, 0) + &plain_row(400, 800, 1), "a", "only 4 windows"),
        ("chr1\t0\t900\n".to_owned(), "a", "a label"),
        (String::new(), "a", "the file is empty"),
        (good.replace("Background", "=1+1"), "a", "starts with a letter or a digit"),
        (numbered, "a", "more than 128 labels"),
        (unrelated, "a", "hardly better than chance"),
        (good.clone(), "a b", "--sample"),
        (good.clone(), "a --sample c", "no sample c"),
        (good.clone(), "a --substates 2", "belong to the method `pomen`"),
        (good, "a --loss-weight 0", "loss weight"),
    ];
    for (labels, words, cause) in cases {
        sandbox.write("bad.bed", &labels);
        let (code, messages) = sandbox.run(&format!("label {words} --labels bad.bed -o out"));
        assert!(code == Some(1) && messages.contains(cause), "{cause}: {messages}");
        assert!(!sandbox.path("out").exists());
    }
}
