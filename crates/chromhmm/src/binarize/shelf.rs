//! Finished columns, packed in a temporary file, so that memory does not grow with the number of marks.

use std::ops::Range;
use std::path::Path;

use epiloom_io::Scratch;

use super::Column;
use crate::Result;

/// The bins that are packed at one width. A tower of reads widens only its own page.
pub const PAGE: usize = 1 << 14;
/// The width at which values are `f32`.
const FLOAT_BITS: usize = 32;

/// Where the columns are.
pub struct Shelf(Scratch);

/// A column on a [`Shelf`].
pub struct Shelved<'a> {
    shelf: &'a Shelf,
    /// Each page's place in the file, and the bits of each of its values: none if all are zero.
    pages: Vec<(u64, usize)>,
    pub bins: usize,
    /// The sum of the values that are not missing.
    pub total: f64,
    pub missing: usize,
}

impl Shelf {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self(Scratch::new(folder)?))
    }

    /// A column of no bins yet.
    pub fn start(&self) -> Shelved<'_> {
        Shelved { shelf: self, pages: Vec::new(), bins: 0, total: 0.0, missing: 0 }
    }

    pub fn put(&self, column: &Column) -> Result<Shelved<'_>> {
        let mut shelved = self.start();
        shelved.append(column).map(|()| shelved)
    }
}

impl Shelved<'_> {
    /// Adds bins at the end, which must so far be that of a page.
    pub fn append(&mut self, column: &Column) -> Result<()> {
        debug_assert!(self.bins.is_multiple_of(PAGE));
        let (mut bytes, mut pages) = (Vec::new(), Vec::new());
        match column {
            Column::Counts(counts) => {
                for page in counts.chunks(PAGE) {
                    self.total += f64::from(page.iter().map(|&count| u32::from(count)).sum::<u32>());
                    pages.push((bytes.len() as u64, pack(page, &mut bytes)));
                }
            }
            Column::Values(values) => {
                for page in values.chunks(PAGE) {
                    pages.push((bytes.len() as u64, FLOAT_BITS));
                    bytes.extend(page.iter().flat_map(|value| value.to_le_bytes()));
                }
                self.total +=
                    values.iter().filter(|value| !value.is_nan()).map(|&value| f64::from(value)).sum::<f64>();
                self.missing += values.iter().filter(|value| value.is_nan()).count();
            }
        }
        if !bytes.is_empty() {
            let start = self.shelf.0.append(&bytes)?;
            pages.iter_mut().for_each(|(place, _)| *place += start);
        }
        self.pages.extend(pages);
        self.bins += column.bins();
        Ok(())
    }

    /// Adds the values of `bins` to `sums`.
    pub fn add_to(&self, bins: Range<usize>, sums: &mut [f32]) -> Result<()> {
        let (mut bytes, mut values) = (Vec::new(), Vec::new());
        for page in bins.start / PAGE..bins.end.div_ceil(PAGE) {
            let (place, bits) = self.pages[page];
            if bits == 0 {
                continue;
            }
            let (first, start) = (page * PAGE, bins.start.max(page * PAGE));
            let end = bins.end.min(first + PAGE);
            let skipped = (start - first) * bits / 8;
            bytes.resize(((end - first) * bits).div_ceil(8) - skipped, 0);
            self.shelf.0.read(place + skipped as u64, &mut bytes)?;
            unpack(&bytes, bits, &mut values);
            let wanted = &values[start - first - skipped * 8 / bits..];
            let sums = &mut sums[start - bins.start..end - bins.start];
            sums.iter_mut().zip(wanted).for_each(|(sum, value)| *sum += value);
        }
        Ok(())
    }
}

/// Appends `counts` at the least width that holds them all, and returns that.
fn pack(counts: &[u16], bytes: &mut Vec<u8>) -> usize {
    match counts.iter().fold(0, |all, count| all | count) {
        0 => 0,
        1 => pack_small::<8>(counts, bytes),
        2..16 => pack_small::<2>(counts, bytes),
        16..256 => pack_small::<1>(counts, bytes),
        _ => {
            bytes.extend(counts.iter().flat_map(|count| count.to_le_bytes()));
            16
        }
    }
}

fn pack_small<const PER_BYTE: usize>(counts: &[u16], bytes: &mut Vec<u8>) -> usize {
    let bits = 8 / PER_BYTE;
    let byte = |few: &[u16]| {
        few.iter().enumerate().fold(0, |byte, (at, &count)| byte | (count as u8) << (at * bits))
    };
    let (whole, rest) = counts.as_chunks::<PER_BYTE>();
    bytes.extend(whole.iter().map(|few| byte(few)));
    bytes.extend((!rest.is_empty()).then(|| byte(rest)));
    bits
}

fn unpack(bytes: &[u8], bits: usize, values: &mut Vec<f32>) {
    values.resize(bytes.len() * 8 / bits, 0.0);
    match bits {
        1 => unpack_small::<8>(bytes, values),
        4 => unpack_small::<2>(bytes, values),
        8 => unpack_small::<1>(bytes, values),
        16 => (values.iter_mut().zip(bytes.as_chunks().0))
            .for_each(|(value, &two)| *value = u16::from_le_bytes(two).into()),
        _ => (values.iter_mut().zip(bytes.as_chunks().0))
            .for_each(|(value, &four)| *value = f32::from_le_bytes(four)),
    }
}

fn unpack_small<const PER_BYTE: usize>(bytes: &[u8], values: &mut [f32]) {
    let bits = 8 / PER_BYTE;
    for (few, &byte) in values.as_chunks_mut::<PER_BYTE>().0.iter_mut().zip(bytes) {
        *few = std::array::from_fn(|at| ((u32::from(byte) >> (at * bits)) & ((1 << bits) - 1)) as f32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_stretch_comes_back_at_every_width() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::new(folder.path()).unwrap();
        let page = |limit: usize| (0..PAGE).map(move |bin| (bin * 7919 % 65_537 % limit) as u16);
        let counts: Vec<u16> =
            [2, 1, 16, 256, 65_536, 3].into_iter().flat_map(page).take(5 * PAGE + 11).collect();
        let fractions = counts.iter().map(|&count| f32::from(count) / 4.0).collect();
        for column in [Column::Counts(counts), Column::Values(fractions)] {
            let (shelved, values) = (shelf.put(&column).unwrap(), column.to_values());
            assert_eq!(shelved.total, values.iter().map(|&value| f64::from(value)).sum::<f64>());
            for bins in [0..values.len(), 3..4, 13..PAGE + 1, 2 * PAGE + 5..5 * PAGE + 10] {
                let mut found = vec![0.0; bins.len()];
                shelved.add_to(bins.clone(), &mut found).unwrap();
                assert_eq!(found, values[bins]);
            }
        }
    }
}
