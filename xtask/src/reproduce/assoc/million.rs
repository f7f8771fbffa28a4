//! A study at the lecture's stated scale: a million SNPs and a thousand people.

use std::path::Path;

use anyhow::Result;
use epiloom_assoc::simulate::{Regions, Simulator, write_plink, write_table};
use epiloom_assoc::{Genotypes, Panel, Snp, Snps};
use rand::seq::{SliceRandom, index};

const PEOPLE: usize = 1000;
const SNPS: usize = 1_000_000;
const CHROMOSOMES: usize = 20;
const CAUSAL: usize = 10;
/// The share of the trait's variance that each causal SNP explains.
const EXPLAINED: f64 = 0.05;

/// Writes `million.{bed,bim,fam,tsv,causal}` into `folder`.
///
/// The genome repeats a few simulated regions with the people shuffled each time, so the copies are unlinked.
pub fn write(seed: u64, folder: &Path) -> Result<()> {
    let mut simulator = Simulator::new(seed);
    let source = simulator.panel(&Regions { people: PEOPLE, count: 20, ..Regions::lecture(1.0) });
    let chromosomes = (1..=CHROMOSOMES).map(|number| number.to_string()).collect();
    let (mut snps, mut genotypes) = (Snps { chromosomes, list: Vec::new() }, Genotypes::new(PEOPLE));
    let mut order: Vec<usize> = (0..PEOPLE).collect();
    for (index, original) in (0..source.snps.list.len()).cycle().take(SNPS).enumerate() {
        if original == 0 {
            order.shuffle(simulator.random());
        }
        genotypes.push(
            &order
                .iter()
                .map(|&person| source.genotypes.count(original, person).unwrap_or(3))
                .collect::<Vec<_>>(),
        );
        let (chromosome, place) = (index / (SNPS / CHROMOSOMES), (index % (SNPS / CHROMOSOMES)) as u64);
        let name = format!("snp{}", index + 1).into();
        snps.list.push(Snp {
            name,
            chromosome,
            position: 200 * (place + 1),
            ..source.snps.list[original].clone()
        });
    }
    let causal = index::sample(simulator.random(), SNPS, CAUSAL);
    let effects: Vec<_> =
        causal.iter().map(|snp| (snp, EXPLAINED.sqrt() / genotypes.deviation(snp))).collect();
    let values = simulator.phenotype(&genotypes, &effects, (1.0 - CAUSAL as f64 * EXPLAINED).sqrt());
    let names: String = causal.iter().map(|snp| format!("{}\n", snps.list[snp].name)).collect();
    std::fs::write(folder.join("million.causal"), names)?;
    write_table(&source.people, &[("y", &values)], &folder.join("million.tsv"))?;
    write_plink(&Panel { people: source.people, snps, genotypes }, &folder.join("million"))?;
    println!("Wrote {}.bed and its companions", folder.join("million").display());
    Ok(())
}
