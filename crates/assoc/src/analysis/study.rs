//! The inputs, read and matched.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::{Correction, Options, Source};
use crate::input::{self, Measurements, some_of};
use crate::{Cohort, Covariate, Error, Genotypes, Kinship, Panel, Result, Snps};

/// SNPs on one chromosome are of one region when this many principal components hold half of their variance.
/// Their kinship matrix would then describe the locus, not the people, and absorb its effects.
const REGION_AXES: usize = 10;

/// A trait, with a value for each genotyped person.
pub struct Trait {
    pub name: String,
    /// NaN for a person who lacks it or a covariate.
    pub values: Vec<f64>,
}

impl Trait {
    /// The people who can be analysed.
    pub fn people(&self) -> Vec<usize> {
        (0..self.values.len()).filter(|&person| !self.values[person].is_nan()).collect()
    }

    pub fn blame(&self, error: Error) -> Error {
        Error::Invalid(format!("trait {}: {error}", self.name))
    }
}

pub struct Study {
    pub snps: Snps,
    pub traits: Vec<Trait>,
    /// Every trait in the table, analysed or not.
    pub known_traits: Vec<String>,
    genotypes: Arc<Genotypes>,
    /// For each column of the table, itself or the indicators of its categories.
    covariates: Vec<Vec<Covariate>>,
    /// The kinship of those who have a trait, and each genotyped person's row in it.
    kinship: Option<(Kinship, Vec<usize>)>,
}

impl Study {
    pub fn read(options: &Options, notes: &mut Vec<String>) -> Result<Self> {
        let mut panel = read_panel(&options.genotypes)?;
        if let Some(map) = &options.map {
            input::apply_map(map, &mut panel.snps)?;
        }
        let phenotypes = Measurements::read(&options.phenotypes, &panel.people)?;
        note_unmatched(&phenotypes, &panel, &options.phenotypes, notes);
        let known_traits: Vec<String> = phenotypes.names().map(String::from).collect();
        let mut traits = read_traits(&phenotypes, options, notes)?;
        let mut covariates = Vec::new();
        if let Some(path) = &options.covariates {
            let table = Measurements::read(path, &panel.people)?;
            covariates = table.names().map(|name| table.covariates(name, notes)).collect::<Result<_>>()?;
        }
        let lacks_covariate =
            |person: &usize| covariates.iter().any(|column| column[0].values[*person].is_nan());
        let measured =
            |traits: &[Trait], person: usize| traits.iter().any(|one| !one.values[person].is_nan());
        let everyone = 0..panel.people.len();
        let lost: Vec<usize> =
            everyone.clone().filter(|&person| measured(&traits, person)).filter(lacks_covariate).collect();
        if !lost.is_empty() {
            notes.push(format!("people who lack a covariate are left out: {}", lost.len()));
            traits.iter_mut().for_each(|one| lost.iter().for_each(|&person| one.values[person] = f64::NAN));
        }
        if let Some(empty) = traits.iter().find(|one| one.people().is_empty()) {
            return Err(empty.blame(Error::Invalid("no genotyped person has it and every covariate".into())));
        }
        let used: Vec<usize> = everyone.filter(|&person| measured(&traits, person)).collect();
        let kept = chosen_snps(&panel, options)?;
        let kinship = relatedness(&panel, &used, options)?;
        let Panel { snps, genotypes, .. } = panel.select_snps(&kept);
        Ok(Self { snps, traits, known_traits, genotypes: Arc::new(genotypes), covariates, kinship })
    }

    pub fn is_corrected(&self) -> bool {
        self.kinship.is_some()
    }

    /// The cohort of some people, given in order.
    pub fn cohort(&self, people: &[usize]) -> Result<Cohort> {
        let everyone = people.len() == self.genotypes.n_people();
        let genotypes =
            if everyone { self.genotypes.clone() } else { Arc::new(self.genotypes.select_people(people)) };
        let mut covariates = Vec::new();
        for column in &self.covariates {
            let mut parts = column.iter().map(|Covariate { name, values }| Covariate {
                name: name.clone(),
                values: people.iter().map(|&person| values[person]).collect(),
            });
            if column.len() == 1 {
                covariates.extend(parts.next());
            } else {
                // The first category that these people have is the baseline.
                covariates.extend(parts.filter(|indicator| indicator.values.contains(&1.0)).skip(1));
            }
        }
        let rows = |rows: &[usize]| people.iter().map(|&person| rows[person]).collect::<Vec<_>>();
        let kinship = self.kinship.as_ref().map(|(kinship, all)| kinship.select(&rows(all)));
        Cohort::new(genotypes, &covariates, kinship.as_ref())
    }
}

fn note_unmatched(table: &Measurements, panel: &Panel, path: &Path, notes: &mut Vec<String>) {
    let path = path.display();
    if table.strangers > 0 {
        notes
            .push(format!("rows of {path} that match no genotyped person are left out: {}", table.strangers));
    }
    let absent = some_of(table.absent().map(|person| panel.people[person].id.as_str()), 3);
    if !absent.is_empty() {
        notes.push(format!("genotyped people with no row in {path} are left out: {absent}"));
    }
}

/// The traits asked for, or else every column that holds a number.
fn read_traits(table: &Measurements, options: &Options, notes: &mut Vec<String>) -> Result<Vec<Trait>> {
    let mut names: Vec<&str> = options.traits.iter().map(String::as_str).collect();
    if names.is_empty() {
        let others: Vec<&str>;
        (names, others) = table.names().partition(|name| table.holds_numbers(name).is_ok_and(|holds| holds));
        if names.is_empty() {
            // Reading them gives the reason.
            names = others;
        } else if !others.is_empty() {
            notes.push(format!("columns that hold no number are not analysed: {}", some_of(others, 6)));
        }
    }
    let mut traits: Vec<Trait> = Vec::new();
    for name in names {
        if traits.iter().all(|earlier| earlier.name != name) {
            traits.push(Trait { name: name.into(), values: table.numbers(name, notes)? });
        }
    }
    Ok(traits)
}

fn read_panel(source: &Source) -> Result<Panel> {
    match source {
        Source::Plink(prefix) => input::read_plink(prefix),
        Source::Vcf(path) => input::read_vcf(path),
    }
}

fn chosen_snps(panel: &Panel, options: &Options) -> Result<Vec<usize>> {
    let mut kept: Vec<usize> = (0..panel.snps.list.len()).collect();
    if let Some(region) = &options.region {
        let chromosome = panel.snps.find_chromosome(&region.chromosome);
        let is_inside =
            |snp: &crate::Snp| Some(snp.chromosome) == chromosome && region.positions.contains(&snp.position);
        kept.retain(|&snp| is_inside(&panel.snps.list[snp]));
        if kept.is_empty() {
            let known = some_of(panel.snps.chromosomes.iter().map(String::as_str), 3);
            return Err(Error::Invalid(format!(
                "no SNP lies in the region on {}; the SNPs are on {known}",
                region.chromosome
            )));
        }
    }
    kept.retain(|&snp| {
        (1.0 - (panel.genotypes.mean(snp) - 1.0).abs()) / 2.0 >= options.least_frequency - 1e-12
    });
    if kept.is_empty() {
        return Err(Error::Invalid(format!(
            "no SNP has a minor allele frequency of {}",
            options.least_frequency
        )));
    }
    Ok(kept)
}

/// The kinship of the people `used`, and each genotyped person's row in it.
fn relatedness(panel: &Panel, used: &[usize], options: &Options) -> Result<Option<(Kinship, Vec<usize>)>> {
    if options.correction == Correction::None {
        return Ok(None);
    }
    if used.len() > Kinship::MOST_PEOPLE {
        return Err(Error::Invalid(format!(
            "the correction for relatedness takes at most {} people, and there are {}; remove relatives, give principal \
             components as covariates, and use --correction none",
            Kinship::MOST_PEOPLE,
            used.len()
        )));
    }
    let other = options.relatedness_from.as_ref().map(read_panel).transpose()?;
    let (source, members) = match &other {
        Some(other) => (other, same_people(panel, used, other)?),
        None => (panel, used.to_vec()),
    };
    let kinship = if members.iter().copied().eq(0..source.people.len()) {
        Kinship::new(&source.genotypes)
    } else {
        Kinship::new(&source.genotypes.select_people(&members))
    };
    if options.correction == Correction::Auto
        && source.snps.chromosomes.len() == 1
        && kinship.concentration(REGION_AXES)? > 0.5
    {
        return Ok(None);
    }
    let mut rows = vec![0; panel.people.len()];
    used.iter().enumerate().for_each(|(row, &person)| rows[person] = row);
    Ok(Some((kinship, rows)))
}

/// Where the people `used` are in another panel.
fn same_people(panel: &Panel, used: &[usize], other: &Panel) -> Result<Vec<usize>> {
    let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
    other
        .people
        .iter()
        .enumerate()
        .for_each(|(place, person)| places.entry(&person.id).or_default().push(place));
    let find = |person: &crate::Person| match places.get(&*person.id).map(Vec::as_slice) {
        Some(&[only]) => Some(only),
        namesakes => namesakes?.iter().copied().find(|&place| other.people[place] == *person),
    };
    let absent =
        |id: &str| Error::Invalid(format!("the genotypes for relatedness lack {id}, or have that ID twice"));
    used.iter()
        .map(|&person| &panel.people[person])
        .map(|person| find(person).ok_or_else(|| absent(&person.id)))
        .collect()
}
