//! Reads parts of a safetensors file, so that no more of it is in memory than is in use.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use safetensors::tensor::{Dtype, Metadata};
use sha2::{Digest, Sha256};

use crate::EncodeError;
use crate::catalogue::WEIGHTS;

pub(crate) const BAD_WEIGHTS: EncodeError = EncodeError::Unsupported(WEIGHTS);
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// What a model with a head puts before the names of its encoder's tensors.
const PREFIXES: [&str; 3] = ["", "bert.", "roberta."];

pub(crate) struct Weights {
    file: File,
    header: Metadata,
    data_start: u64,
}

/// Where a matrix lies in the file. A vector is a matrix of one row.
#[derive(Clone, Copy)]
pub(crate) struct Tensor {
    start: u64,
    pub rows: usize,
    pub columns: usize,
}

impl Weights {
    pub fn open(folder: &Path) -> Result<Self, EncodeError> {
        let file = File::open(folder.join(WEIGHTS)).map_err(unreadable)?;
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0).map_err(unreadable)?;
        let length = u64::from_le_bytes(length);
        if length > MAX_HEADER_BYTES {
            return Err(BAD_WEIGHTS);
        }
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, 8).map_err(unreadable)?;
        let header: Metadata = serde_json::from_slice(&header).map_err(|_| BAD_WEIGHTS)?;
        let data_start = 8 + length;
        let size = file.metadata().map_err(unreadable)?.len();
        if size.checked_sub(data_start) != Some(header.data_len() as u64) {
            return Err(BAD_WEIGHTS);
        }
        Ok(Self { file, header, data_start })
    }

    /// Finds a tensor whose rows are `columns` long.
    pub fn tensor(&self, name: &str, columns: usize) -> Result<Tensor, EncodeError> {
        let info = PREFIXES.iter().find_map(|prefix| self.header.info(&format!("{prefix}{name}")));
        let info = info.filter(|info| info.dtype == Dtype::F32).ok_or(BAD_WEIGHTS)?;
        let rows = match info.shape[..] {
            [length] if length == columns => 1,
            [rows, length] if rows > 0 && length == columns => rows,
            _ => return Err(BAD_WEIGHTS),
        };
        Ok(Tensor { start: self.data_start + info.data_offsets.0 as u64, rows, columns })
    }

    /// Reads a whole tensor.
    pub fn read(&self, name: &str, columns: usize) -> Result<Vec<f32>, EncodeError> {
        let tensor = self.tensor(name, columns)?;
        let mut values = vec![0.0; tensor.rows * columns];
        self.read_rows(tensor, 0, &mut values)?;
        Ok(values)
    }

    /// Fills `values` with rows, from the row `first` on.
    pub fn read_rows(
        &self,
        tensor: Tensor,
        first: usize,
        values: &mut [f32],
    ) -> Result<(), EncodeError> {
        if first + values.len() / tensor.columns > tensor.rows {
            return Err(BAD_WEIGHTS);
        }
        let offset = tensor.start + (first * tensor.columns * size_of::<f32>()) as u64;
        self.file.read_exact_at(bytemuck::cast_slice_mut(values), offset).map_err(unreadable)
    }
}

/// Tells the weights in `folder` from others, on any machine, by pieces from all over their file.
pub fn fingerprint(folder: &Path) -> Result<String, EncodeError> {
    const PIECES: u64 = 256;
    let file = File::open(folder.join(WEIGHTS)).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    let mut hash = Sha256::new_with_prefix(size.to_le_bytes());
    let mut piece = vec![0; (size / PIECES).min(1024) as usize];
    for index in 0..PIECES {
        file.read_exact_at(&mut piece, size / PIECES * index).map_err(unreadable)?;
        hash.update(&piece);
    }
    Ok(hex::encode(hash.finalize()))
}

fn unreadable(error: io::Error) -> EncodeError {
    EncodeError::Unreadable(WEIGHTS, error.kind())
}
