//! The names that repeat from SNP to SNP, each stored once.

use std::collections::HashMap;
use std::sync::Arc;

/// Numbers the chromosomes of a file as they appear.
#[derive(Default)]
pub struct Chromosomes {
    pub names: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Chromosomes {
    pub fn number(&mut self, name: &str) -> usize {
        if self.names.last().is_some_and(|last| last == name) {
            return self.names.len() - 1;
        }
        *self.numbers.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }
}

/// The alleles of one letter, which are nearly all.
pub struct Alleles([Option<Arc<str>>; 128]);

impl Default for Alleles {
    fn default() -> Self {
        Self([const { None }; 128])
    }
}

impl Alleles {
    pub fn share(&mut self, allele: &str) -> Arc<str> {
        match allele.as_bytes() {
            &[letter] => self.0[usize::from(letter)].get_or_insert_with(|| allele.into()).clone(),
            _ => allele.into(),
        }
    }
}
