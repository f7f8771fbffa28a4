//! The alleles that repeat from SNP to SNP, each stored once.

use std::sync::Arc;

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
