//! Reads as noisy as real ones: shallow, with diffuse domains, or cut from part of a genome.

use crate::support::Lab;

#[test]
fn stray_reads_are_neither_elements_nor_domains_at_any_depth() {
    let lab = Lab::new();
    lab.write("sizes", "chr1\t2400000\nchr2\t2400000\n");
    for (name, depth) in [("shallow", 0.3), ("usual", 1.3), ("deep", 5.0)] {
        lab.add_reads(name, depth);
        lab.run(&format!("segment {name} --chrom-sizes sizes -o {name}.out"));
        for (class, least) in [("quiescent", 0.7), ("polycomb", 0.7), ("promoter", 0.6), ("insulator", 0.5)] {
            let share = lab.recovered(&format!("{name}.out"), name, class);
            assert!(share > least, "{name}: {share} of {class}");
        }
    }
}

#[test]
fn the_empty_rest_of_a_genome_does_not_change_how_its_reads_are_judged() {
    let lab = Lab::new();
    lab.add_reads("cut", 1.3);
    lab.write("long.sizes", "chr1\t2400000\nchr2\t200000000\n");
    let printed = lab.run("segment cut --chrom-sizes long.sizes -o out");
    assert!(!printed.contains("so few reads"), "{printed}");
    for class in ["quiescent", "polycomb", "promoter", "enhancer"] {
        let share = lab.recovered("out", "cut", class);
        assert!(share > 0.7, "{share} of {class}");
    }
}

#[test]
fn a_library_too_thin_for_weak_peaks_is_called_out() {
    let lab = Lab::new();
    lab.add_reads("thin", 0.03);
    assert!(lab.run("segment thin -o out").contains("so few reads"));
}

#[test]
fn domains_with_no_background_are_found_whole() {
    let lab = Lab::new();
    lab.add_reads_with("clean", 0.01, [3000.0, 150.0, 150.0, 1000.0, 3000.0]);
    lab.run("segment clean -o out");
    assert!(lab.recovered("out", "clean", "polycomb") > 0.85);
}

#[test]
fn the_swell_of_a_broad_mark_with_no_enrichment_is_no_domain() {
    let (lab, window) = (Lab::new(), std::cell::Cell::new(0.0f32));
    lab.add_sample("cell", &["H3K27me3"], |_, _| {
        1.0 + 0.15 * (window.replace(window.get() + 1.0) / 20.0).sin()
    });
    lab.run("segment cell -o out");
    assert!(!lab.classes("out", "cell").contains(&"polycomb".into()));
}
