//! The class that another tool's name for a state tells.

use crate::Class;

/// The starts of the words that tell a class. The first row with one of a name's words decides.
const WORDS: [(Class, &[&str]); 10] = [
    (Class::Poised, &["pois", "biv"]),
    (Class::Flank, &["flank", "flnk", "aflnk"]),
    (Class::Promoter, &["prom", "tss"]),
    (Class::Enhancer, &["enh"]),
    (Class::Insulator, &["insul", "ctcf"]),
    (Class::Transcribed, &["tx", "transcribed", "elon"]),
    (Class::Polycomb, &["repr", "polycomb", "facultative"]),
    (Class::Heterochromatin, &["het", "znf"]),
    (Class::Quiescent, &["quies"]),
    // The marks of an artefact would pass for biology.
    (Class::Unknown, &["repet", "cnv", "artefact", "artifact", "blacklist"]),
];
/// Words that turn a name's meaning round, as in `non-promoter` or `TSS_distal`.
const NEGATIONS: [&str; 8] = ["no", "non", "not", "distal", "inactive", "silent", "dead", "repressed"];
/// Words that set a label apart from the active promoters, as in `Weak_Promoter` or `PromU`.
const LESSER: [&str; 7] = ["weak", "wk", "upstream", "downstream", "u", "d", "f"];

impl Class {
    /// The class that a state's name tells, in the vocabularies of ENCODE, Roadmap, Segway and epiloom.
    pub fn from_state_name(name: &str) -> Option<Self> {
        let words = words(name);
        let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
        let starts_a_word = |start: &&str| words.iter().any(|word| word.starts_with(start));
        let stated = WORDS.iter().find(|(_, starts)| starts.iter().any(starts_a_word)).map(|row| row.0);
        match stated {
            None if has(&["no"]) && has(&["data"]) => Some(Self::NoData),
            Some(Self::Promoter) if has(&NEGATIONS) => None,
            _ if has(&NEGATIONS[..3]) => None,
            Some(Self::Promoter) if has(&["p"]) => Some(Self::Poised),
            Some(Self::Promoter) if has(&LESSER) => Some(Self::Flank),
            // The Broad's "Heterochrom/lo" is the bulk of the genome, where no mark is found.
            Some(Self::Heterochromatin) if has(&["lo"]) => Some(Self::Quiescent),
            None if words
                .iter()
                .find(|word| word.starts_with(char::is_alphabetic))
                .is_some_and(|word| word == "low") =>
            {
                Some(Self::Quiescent)
            }
            None if has(&["gen", "transcription"]) && !has(&["start", "factor"]) => Some(Self::Transcribed),
            _ => stated,
        }
    }
}

/// The runs of letters in lower case, cut also where a capital follows a small letter.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let continues = |a: &char, b: &char| {
        a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    };
    letters.chunk_by(continues).map(|word| String::from_iter(word).to_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_their_classes_or_nothing() {
        let cases: [(Option<Class>, &[&str]); 11] = [
            (Some(Class::Promoter), &["1_Active_Promoter", "TssA", "TSS", "Promoter_CTCF"]),
            (Some(Class::Flank), &["2_Weak_Promoter", "TssAFlnk", "PromD1"]),
            (Some(Class::Poised), &["3_Poised_Promoter", "TssBiv", "EnhBiv", "BivFlnk", "PromP"]),
            (Some(Class::Enhancer), &["7_Weak_Enhancer", "EnhG", "distal_enhancer"]),
            (Some(Class::Transcribed), &["11_Weak_Txn", "TxWk", "Gen5'"]),
            (Some(Class::Polycomb), &["12_Repressed", "ReprPCWk"]),
            (Some(Class::Heterochromatin), &["9_Het", "ZNF/Rpts"]),
            (Some(Class::Quiescent), &["13_Heterochrom/lo", "15_Quies", "Low"]),
            (Some(Class::NoData), &["No_Data"]),
            (Some(Class::Unknown), &["14_Repetitive/CNV"]),
            (None, &["E7", "non-promoter", "NotEnhancer", "TSS_distal", "background"]),
        ];
        for (class, names) in cases {
            names.iter().for_each(|name| assert_eq!(Class::from_state_name(name), class, "{name}"));
        }
    }
}
