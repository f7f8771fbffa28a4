//! Tab-separated text. A table may have millions of rows, so its cells bypass `std::fmt`.

use std::sync::LazyLock;

use epiloom_report::text;

/// The significant digits of a number.
const DIGITS: i32 = 6;
/// The powers of ten from -308 to 308.
static POWERS: LazyLock<Vec<f64>> = LazyLock::new(|| (-308..=308).map(|power| 10f64.powi(power)).collect());

/// Rows that are built a cell at a time.
#[derive(Default)]
pub struct Rows(Vec<u8>);

impl Rows {
    /// Starts with a line of headings.
    pub fn headed(headings: &str) -> Self {
        Self(format!("{headings}\n").into_bytes())
    }

    /// The text so far.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Ends a row, which has at least one cell.
    pub fn end(&mut self) {
        self.0.pop();
        self.0.push(b'\n');
    }

    /// Text that needs no care.
    pub fn plain(&mut self, cell: &str) -> &mut Self {
        self.0.extend_from_slice(cell.as_bytes());
        self.0.push(b'\t');
        self
    }

    /// The user's text. A spreadsheet would run a cell that starts as a formula does.
    pub fn text(&mut self, cell: &str) -> &mut Self {
        let is_tame = cell.starts_with(|first: char| first.is_ascii_alphanumeric())
            && cell.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'"');
        // A lone dash is the allele of a deletion.
        if is_tame || cell == "-" {
            return self.plain(cell);
        }
        match text::inert(cell) {
            inert if inert.contains('"') => self.plain(&format!("\"{}\"", inert.replace('"', "\"\""))),
            inert => self.plain(&inert),
        }
    }

    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.plain(itoa::Buffer::new().format(value))
    }

    /// A number to six significant digits; NA if it is not one.
    pub fn number(&mut self, value: f64) -> &mut Self {
        if !value.is_normal() {
            return self.plain(if value.is_finite() { "0" } else { "NA" });
        }
        self.0.extend((value < 0.0).then_some(b'-'));
        // The binary exponent times log10(2) is the decimal one, or one less.
        let exponent = (((value.abs().to_bits() >> 52) as i32 - 1023) * 78_913) >> 18;
        match value.abs() * POWERS[(308 - exponent) as usize] {
            mantissa if mantissa >= 10.0 => self.decimal(mantissa / 10.0, exponent + 1),
            mantissa => self.decimal(mantissa, exponent),
        }
    }

    /// A p-value from its `-log10`, even one too small for a float.
    pub fn p_value(&mut self, log_p: f64) -> &mut Self {
        if !log_p.is_finite() {
            return self.plain("NA");
        }
        let (mantissa, exponent) = scientific(log_p);
        self.decimal(mantissa, exponent)
    }

    /// `mantissa`, from 1 to 10, times ten to the `exponent`.
    fn decimal(&mut self, mantissa: f64, exponent: i32) -> &mut Self {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format((mantissa * 10f64.powi(DIGITS - 1) + 0.5) as u32).as_bytes();
        let exponent = exponent + digits.len() as i32 - DIGITS;
        let is_fixed = (-4..DIGITS).contains(&exponent);
        let whole = if is_fixed { (exponent + 1).max(0) as usize } else { 1 };
        let (whole, fraction) = digits.split_at(whole);
        let fraction = &fraction[..fraction.iter().rposition(|&digit| digit != b'0').map_or(0, |i| i + 1)];
        match whole {
            [] => self.0.extend_from_slice(&b"0.000"[..(1 - exponent) as usize]),
            _ => {
                self.0.extend_from_slice(whole);
                self.0.extend((!fraction.is_empty()).then_some(b'.'));
            }
        }
        self.0.extend_from_slice(fraction);
        if is_fixed {
            return self.plain("");
        }
        self.0.push(b'e');
        self.integer(exponent)
    }
}

/// The mantissa, from 1 to 10, and the exponent of the p-value that has this `-log10`.
pub fn scientific(log_p: f64) -> (f64, i32) {
    let places = log_p as i32 + 1;
    (((f64::from(places) - log_p) * std::f64::consts::LN_10).exp(), -places)
}

#[cfg(test)]
mod tests {
    use super::Rows;

    fn cell(write: impl FnOnce(&mut Rows) -> &mut Rows) -> String {
        String::from_utf8_lossy(write(&mut Rows::default()).bytes()).trim_end().to_owned()
    }

    #[test]
    fn numbers_are_short_and_keep_six_digits() {
        let values = [0.0, -1.5, 100.0, 0.000_123_456_78, 0.999_999_9, 1.25e-5, 1_234_567.0, f64::NAN];
        let expected = ["0", "-1.5", "100", "0.000123457", "1", "1.25e-5", "1.23457e6", "NA"];
        assert_eq!(values.map(|value| cell(|rows| rows.number(value))), expected);
        for step in -7000..7000 {
            let value = (f64::from(step) * 0.1011).exp();
            let parse = |text: String| text.parse::<f64>().unwrap();
            assert_eq!(parse(cell(|rows| rows.number(value))), parse(format!("{value:.5e}")));
        }
    }

    #[test]
    fn a_p_value_may_be_smaller_than_any_float() {
        let cells = [0.0, 2.0, 2f64.log10(), 1000.5].map(|log_p| cell(|rows| rows.p_value(log_p)));
        assert_eq!(cells, ["1", "0.01", "0.5", "3.16228e-1001"]);
    }
}
