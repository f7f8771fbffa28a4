//! Numbers and names as a reader wants them.

use crate::Colour;

/// A whole number with its thousands set apart: `12,345`.
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number to about three significant digits, without trailing zeros; `NA` if it is not finite.
///
/// ```
/// use epiloom_report::text::brief;
///
/// assert_eq!([1234.6, 12.34, 0.5, 0.001234, 3e-9].map(brief), ["1235", "12.3", "0.5", "0.00123", "3.0e-9"]);
/// ```
pub fn brief(value: f64) -> String {
    significant(value, 3)
}

/// As [`brief`], with `digits` significant digits.
pub fn significant(value: f64, digits: i32) -> String {
    match value.abs() {
        size if !size.is_finite() => "NA".to_owned(),
        0.0 => "0".to_owned(),
        size if !(1e-4..1e15).contains(&size) => format!("{value:.*e}", (digits - 2).max(0) as usize),
        size => match (digits - 1 - size.log10().floor() as i32).max(0) as usize {
            0 => format!("{value:.0}"),
            places => format!("{value:.places$}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        },
    }
}

/// A share of 1 as a percentage: `0.42%`, `61.5%`.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        value if !value.is_finite() => "NA".to_owned(),
        0.0 => "0%".to_owned(),
        value if value.abs() < 0.005 => "<0.01%".to_owned(),
        value => format!("{value:.*}%", if value.abs() < 1.0 { 2 } else { 1 }),
    }
}

/// A length in the unit that suits it: `600 bp`, `1.2 kb`, `3.04 Gb`.
pub fn bases(length: f64) -> String {
    if !length.is_finite() {
        return brief(length);
    }
    let larger = [(1e9, "Gb"), (1e6, "Mb"), (1e3, "kb")].into_iter().find(|unit| length.abs() >= unit.0);
    let (size, unit) = larger.unwrap_or((1.0, "bp"));
    format!("{} {unit}", brief(length / size))
}

/// A count with its noun, which takes an `s` unless there is one: `3 states`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number as u64), if number == 1 { "" } else { "s" })
}

/// Text on one line, without the characters that would end a cell or that XML forbids.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// Text for a cell of a tab-separated file, with an apostrophe first if a spreadsheet would run it as a
/// formula.
pub fn inert(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// A colour as `#RRGGBB`.
pub fn hex([r, g, b]: Colour) -> String {
    format!("#{r:02X}{g:02X}{b:02X}")
}
