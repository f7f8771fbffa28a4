//! Encodes a block of windows, each track in a form that is compact for it.

use std::ops::Range;

use serde::{Deserialize, Serialize, Serializer};

use super::coarse::{self, Packer};

/// The windows in a block. Small enough for 16-bit offsets and for a read to waste little.
pub(crate) const BLOCK_WINDOWS: usize = 4096;
const RUN_BYTES: usize = 8;

/// One track's values. Numbers are little-endian.
#[derive(Serialize, Deserialize)]
enum Column<'a> {
    /// The runs of one value other than zero: `u16` start, `u16` length, `f32` value.
    Runs(#[serde(serialize_with = "at_once")] &'a [u8]),
    /// A bit a window, lowest first, where every value is 0 or 1.
    Bits(#[serde(serialize_with = "at_once")] &'a [u8]),
    /// An `f32` a window.
    Dense(#[serde(serialize_with = "at_once")] &'a [u8]),
    /// Values that are only fit to be drawn, as [`coarse`] packs them.
    Coarse(#[serde(serialize_with = "at_once")] &'a [u8]),
}

/// The same bytes as serde writes for a slice, which it does one at a time.
fn at_once<S: Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

/// Encodes the columns of one block, each at most [`BLOCK_WINDOWS`] long.
pub(crate) fn encode<'a>(columns: impl Iterator<Item = &'a [f32]>) -> Vec<u8> {
    let (mut block, mut payload) = (Vec::new(), Vec::new());
    columns.for_each(|values| encode_column(values, &mut payload, None).append_to(&mut block));
    block
}

/// A copy of those columns of a block of `n_windows` that are `wanted`. One that is not compact as it is loses its
/// precision. `None` if the block is malformed.
pub(crate) fn coarsen(
    mut block: &[u8],
    n_windows: usize,
    wanted: &[bool],
    packer: &mut Packer,
) -> Option<Vec<u8>> {
    let (mut copy, mut payload) = (Vec::new(), Vec::new());
    for &is_wanted in wanted {
        match Column::take_from(&mut block)? {
            _ if !is_wanted => {}
            column @ Column::Bits(_) => column.append_to(&mut copy),
            column @ Column::Runs(bytes) if are_compact(bytes.len(), n_windows) => {
                column.append_to(&mut copy)
            }
            column => {
                let mut values = vec![0.0; n_windows];
                column.decode(0..n_windows, (0, 1), &mut values)?;
                encode_column(&values, &mut payload, Some(packer)).append_to(&mut copy);
            }
        }
    }
    Some(copy)
}

fn are_compact(run_bytes: usize, n_windows: usize) -> bool {
    run_bytes <= n_windows / 2
}

fn encode_column<'a>(values: &[f32], payload: &'a mut Vec<u8>, packer: Option<&mut Packer>) -> Column<'a> {
    payload.clear();
    let starts_run = |(a, b): (&f32, &f32)| u32::from((a.to_bits() != b.to_bits()) & (*b != 0.0));
    let later_runs: u32 = values.iter().zip(values.iter().skip(1)).map(starts_run).sum();
    let run_bytes =
        RUN_BYTES * (later_runs as usize + usize::from(values.first().is_some_and(|x| *x != 0.0)));
    let is_binary = || values.iter().fold(true, |all, &value| all & ((value == 0.0) | (value == 1.0)));
    if run_bytes > values.len() / 8 && is_binary() {
        let pack =
            |eight: &[f32]| eight.iter().rev().fold(0, |byte, &value| byte << 1 | u8::from(value != 0.0));
        payload.extend(values.chunks(8).map(pack));
        Column::Bits(payload)
    } else if let Some(packer) = packer.filter(|_| !are_compact(run_bytes, values.len())) {
        packer.pack(values, payload);
        Column::Coarse(payload)
    } else if run_bytes <= size_of_val(values) / 2 {
        encode_runs(values, payload);
        Column::Runs(payload)
    } else {
        payload.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        Column::Dense(payload)
    }
}

fn encode_runs(values: &[f32], payload: &mut Vec<u8>) {
    let mut start = 0;
    while let Some(&value) = values.get(start) {
        let length = run_length(&values[start..]);
        if value != 0.0 {
            payload.extend([start as u16, length as u16].map(u16::to_le_bytes).as_flattened());
            payload.extend(value.to_le_bytes());
        }
        start += length;
    }
}

/// How many values at the start equal the first, bit for bit.
fn run_length(values: &[f32]) -> usize {
    let first = values[0].to_bits();
    let is_same =
        |chunk: &&[f32; 16]| chunk.iter().fold(0, |differs, value| differs | (value.to_bits() ^ first)) == 0;
    let whole = 16 * values.as_chunks().0.iter().take_while(is_same).count();
    whole + values[whole..].iter().take_while(|value| value.to_bits() == first).count()
}

/// Decodes the `wanted` windows of a block into zeroed, row-major `rows` of `n_tracks`, where `columns` says
/// which track each of its columns is. `None` if it is malformed.
pub(crate) fn decode(
    mut block: &[u8],
    wanted: Range<usize>,
    (columns, n_tracks): (&[usize], usize),
    rows: &mut [f32],
) -> Option<()> {
    columns
        .iter()
        .try_for_each(|&track| Column::take_from(&mut block)?.decode(wanted.clone(), (track, n_tracks), rows))
}

impl<'a> Column<'a> {
    fn take_from(block: &mut &'a [u8]) -> Option<Self> {
        let (column, read) =
            bincode::serde::borrow_decode_from_slice(block, bincode::config::standard()).ok()?;
        *block = &block[read..];
        Some(column)
    }

    fn append_to(&self, block: &mut Vec<u8>) {
        bincode::serde::encode_into_std_write(self, block, bincode::config::standard())
            .expect("bytes can always be written to memory");
    }

    fn decode(
        &self,
        wanted: Range<usize>,
        (track, n_tracks): (usize, usize),
        rows: &mut [f32],
    ) -> Option<()> {
        let mut set = |window: usize, value: f32| rows[(window - wanted.start) * n_tracks + track] = value;
        match *self {
            Self::Runs(bytes) => {
                for &[a, b, c, d, value @ ..] in bytes.as_chunks::<RUN_BYTES>().0 {
                    let start = usize::from(u16::from_le_bytes([a, b]));
                    let end = start + usize::from(u16::from_le_bytes([c, d]));
                    (start.max(wanted.start)..end.min(wanted.end))
                        .for_each(|at| set(at, f32::from_le_bytes(value)));
                }
            }
            Self::Bits(bytes) => {
                let bytes = bytes.get(..wanted.end.div_ceil(8))?;
                wanted.clone().for_each(|at| set(at, f32::from(bytes[at / 8] >> (at % 8) & 1)));
            }
            Self::Coarse(bytes) => {
                let values = coarse::unpack(bytes, BLOCK_WINDOWS)?;
                wanted.clone().zip(values.get(wanted.clone())?).for_each(|(at, &value)| set(at, value));
            }
            Self::Dense(bytes) => {
                let values = bytes.as_chunks().0.get(wanted.clone())?;
                for (row, value) in rows.chunks_exact_mut(n_tracks).zip(values) {
                    row[track] = f32::from_le_bytes(*value);
                }
            }
        }
        Some(())
    }
}
