//! A line of text, its fields, and errors that point at it.

use std::borrow::Cow;
use std::path::Path;

use crate::{Error, Result};

/// One line of a file, without its ending and surrounding white space.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    path: &'a Path,
    number: u64,
    bytes: &'a [u8],
    untrimmed: &'a [u8],
}

impl<'a> Line<'a> {
    /// The line of this number, counted from 1, in the file at `path`.
    #[inline]
    pub fn new(path: &'a Path, number: u64, bytes: &'a [u8]) -> Self {
        Self { path, number, bytes: bytes.trim_ascii(), untrimmed: bytes }
    }

    /// The line's place in its file, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The line's content.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The line with its surrounding white space, in which a leading tab is an empty cell.
    pub fn untrimmed(&self) -> &'a [u8] {
        self.untrimmed
    }

    /// The line's content as text; bytes that are not UTF-8 are replaced.
    pub fn text(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes)
    }

    /// The fields: split at tabs if the line has any, so that names may hold spaces; else at spaces.
    #[inline]
    pub fn fields(&self) -> Fields<'a> {
        let separator = if self.bytes.iter().any(|byte| matches!(byte, b'\t')) { b'\t' } else { b' ' };
        Fields { line: *self, rest: self.bytes, separator, column: 0 }
    }

    /// Whether it is not blank, a `#` comment, or a `track` or `browser` line.
    pub fn holds_data(&self) -> bool {
        crate::lines::holds_data(self.bytes)
    }

    /// An error that points at this line.
    #[cold]
    pub fn error(&self, expected: impl Into<String>, found: impl Into<String>) -> Error {
        Error::Syntax {
            path: self.path.into(),
            line: self.number,
            expected: expected.into(),
            found: found.into(),
        }
    }

    /// An error that points at this line and quotes the offending text.
    #[cold]
    pub fn unexpected(&self, expected: impl Into<String>, found: &[u8]) -> Error {
        const SHOWN: usize = 60;
        let text = String::from_utf8_lossy(&found[..found.len().min(SHOWN)]);
        self.error(expected, format!("{text:?}{}", if found.len() > SHOWN { "..." } else { "" }))
    }

    /// Whether the second field is a heading that tables give to their column of positions.
    pub(crate) fn names_columns(&self) -> bool {
        self.fields().nth(1).is_some_and(|field| {
            let heading = String::from_utf8_lossy(field).to_ascii_lowercase();
            ["start", "begin", "pos", "size", "length"].iter().any(|word| heading.contains(word))
        })
    }
}

/// The fields of a [`Line`], left to right.
///
/// As an iterator it yields raw bytes. The typed methods take the next field and fail if it is absent or
/// malformed; `what` describes it for the message, as in `"a start position"`.
#[derive(Clone, Debug)]
pub struct Fields<'a> {
    line: Line<'a>,
    rest: &'a [u8],
    separator: u8,
    column: usize,
}

impl<'a> Fields<'a> {
    /// Whether no field is left.
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next field, which must be there.
    #[inline]
    pub fn bytes(&mut self, what: &str) -> Result<&'a [u8]> {
        self.next().ok_or_else(|| self.too_short(what))
    }

    /// The next field as text.
    #[inline]
    pub fn text(&mut self, what: &str) -> Result<&'a str> {
        self.parse(what, |field| str::from_utf8(field).ok())
    }

    /// The next field as a whole number that is not negative.
    #[inline(always)]
    pub fn integer(&mut self, what: &str) -> Result<u64> {
        // The usual field, plain digits, is found and read in one pass.
        let (value, digits) = leading_integer(self.rest);
        if digits > 0 && self.rest.get(digits).is_none_or(|&byte| byte == self.separator) {
            self.take_field(digits);
            return Ok(value);
        }
        self.parse(what, parse_integer)
    }

    /// The next field as a finite number, or NaN where it reads `NaN` or `NA`.
    #[inline]
    pub fn number(&mut self, what: &str) -> Result<f64> {
        self.parse(what, parse_number)
    }

    /// As [`number`](Self::number), but it may be infinite, as a ratio or its logarithm is where a count is zero.
    #[inline]
    pub fn ratio(&mut self, what: &str) -> Result<f64> {
        self.parse(what, parse_ratio)
    }

    /// The next field, through a parser that returns `None` for what it refuses.
    #[inline]
    pub fn parse<T>(&mut self, what: &str, parser: impl FnOnce(&'a [u8]) -> Option<T>) -> Result<T> {
        let field = self.bytes(what)?;
        parser(field).ok_or_else(|| self.line.unexpected(format!("{what} in column {}", self.column), field))
    }

    #[inline]
    fn take_field(&mut self, length: usize) -> &'a [u8] {
        let (field, rest) = self.rest.split_at(length);
        // An empty field between tabs is a field; a run of spaces is one separator.
        self.rest =
            if self.separator == b'\t' { rest.get(1..).unwrap_or(rest) } else { rest.trim_ascii_start() };
        self.column += 1;
        field
    }

    #[cold]
    fn too_short(&self, what: &str) -> Error {
        self.line.unexpected(format!("{what} in column {}", self.column + 1), self.line.bytes)
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        if self.rest.is_empty() {
            return None;
        }
        let length = self.rest.iter().position(|&byte| byte == self.separator).unwrap_or(self.rest.len());
        // R's `write.table` quotes all text unless it is told not to.
        match self.take_field(length).trim_ascii() {
            [b'"', quoted @ .., b'"'] => Some(quoted),
            field => Some(field),
        }
    }

    #[inline]
    fn count(self) -> usize {
        match self.separator {
            b'\t' if !self.is_empty() => 1 + memchr::memchr_iter(b'\t', self.rest).count(),
            _ => self.fold(0, |count, _| count + 1),
        }
    }
}

/// The most digits that are read as an integer; sums of a few such numbers cannot overflow.
const MAX_DIGITS: usize = 18;

/// The number that `bytes` start with, and how many digits it has.
#[inline]
fn leading_integer(bytes: &[u8]) -> (u64, usize) {
    let (value, count) = bytes.first_chunk().map_or((0, 0), |&word| leading_digits(word));
    let digits = bytes[count..].iter().take(MAX_DIGITS - count).take_while(|byte| byte.is_ascii_digit());
    digits.fold((value, count), |(value, count), digit| (value * 10 + u64::from(digit - b'0'), count + 1))
}

/// As [`leading_integer`], for eight bytes at once in the lanes of one word.
#[inline]
fn leading_digits(bytes: [u8; 8]) -> (u64, usize) {
    let lanes = |byte: u8| u64::from_le_bytes([byte; 8]);
    let digits = u64::from_le_bytes(bytes) ^ lanes(b'0');
    // A lane of 10 or more gets its top bit set. What it carries reaches only later lanes.
    let count = ((digits.wrapping_add(lanes(0x80 - 10)) | digits) & lanes(0x80)).trailing_zeros() / 8;
    let digits = digits.unbounded_shl(8 * (8 - count));
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    ((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xFFFF_FFFF, count as usize)
}

/// A whole number that is not negative, also as R and pandas write one.
#[inline]
pub fn parse_integer(field: &[u8]) -> Option<u64> {
    match leading_integer(field) {
        (_, 0) => None,
        (value, digits) if digits == field.len() => Some(value),
        (value, digits) if &field[digits..] == b".0" => Some(value),
        _ => parse_integer_with_exponent(field),
    }
}

/// Accepts R's `1e+05`, but not awk's `1.23457e+07` or a spreadsheet's `1.23E+08`, which have lost digits.
/// R uses an exponent only where that is exact and shorter.
#[cold]
fn parse_integer_with_exponent(field: &[u8]) -> Option<u64> {
    let value: f64 = fast_float2::parse(field).ok()?;
    let whole = value as u64;
    let exact = whole as f64 == value && value < 1e18 && field.len() < whole.to_string().len();
    (exact && field.contains(&b'e')).then_some(whole)
}

/// A finite number, or NaN where the field reads `NaN` or `NA`.
#[inline]
pub fn parse_number(field: &[u8]) -> Option<f64> {
    parse_ratio(field).filter(|value| !value.is_infinite())
}

/// As [`parse_number`], or an infinity.
#[inline]
pub fn parse_ratio(field: &[u8]) -> Option<f64> {
    fast_float2::parse(field).ok().or_else(|| (field == b"NA").then_some(f64::NAN))
}

#[cfg(test)]
mod tests {
    use super::leading_integer;

    #[test]
    fn an_integer_of_any_length_ends_at_any_other_byte() {
        for digits in ["909192939495969798", "999999999999999999"] {
            for (length, end) in
                (0..=digits.len()).flat_map(|length| (0..=255u8).map(move |end| (length, end)))
            {
                let text = [&digits.as_bytes()[..length], &[end], b"12345678"].concat();
                let expected = (digits[..length].parse().unwrap_or(0), length);
                assert!(end.is_ascii_digit() || leading_integer(&text) == expected, "{text:?}");
            }
        }
    }
}
