//! What was understood of the inputs: shown before the work, and written as a sheet.

use crate::support::Lab;

fn lab() -> Lab {
    let lab = Lab::new();
    lab.write("cell/Input.bedGraph", "chr1\t0\t2000000\t1\nchr1\t2000000\t2400000\t3\n");
    lab.write("cell/README", "notes");
    lab
}

#[test]
fn a_dry_run_prints_the_table_and_writes_nothing() {
    let lab = lab();
    let before = lab.files("");
    for command in ["segment", "bin", "train -o out", "decode --model absent", "label --labels absent"] {
        let printed = lab.run(&format!("{command} cell --dry-run"));
        let has_row =
            |row: &str| printed.lines().any(|line| line.split_whitespace().take(5).eq(row.split(' ')));
        assert!(has_row("cell CTCF coverage cell/CTCF.bedGraph cell/Input.bedGraph"), "{printed}");
        assert!(has_row("- - left out cell/README"), "{printed}");
    }
    assert!(lab.files("") == before);
    lab.refuse("segment cell", &["--output"]);
    let printed = lab.run("bin cell -o out");
    assert!(printed.find("cell/CTCF.bedGraph").unwrap() < printed.find("Binning").unwrap());
}

#[test]
fn the_written_sheet_gives_what_the_folder_gives() {
    let lab = lab();
    lab.write("sheets/mine.tsv", "mine");
    lab.refuse("segment cell --dry-run --write-sheet sheets/mine.tsv", &["mine.tsv", "--force"]);
    lab.run("segment cell --dry-run --write-sheet sheets/mine.tsv --force");
    lab.refuse("segment sheets/mine.tsv --dry-run --write-sheet sheets/mine.tsv --force", &["an input"]);
    lab.run("segment cell --states 6 --method hmm -o folder");
    lab.run("segment sheets/mine.tsv --states 6 --method hmm -o sheet");
    assert_eq!(lab.read("folder/cell.segments.bed"), lab.read("sheet/cell.segments.bed"));
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    let lab = lab();
    for line in
        ["segment cell --dry-run", "job list cell", "eval @model/v4.bed --tss @chr11/refseq-tss.bed.gz"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = lab.command(line).stdout(writer).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
