//! A column's values, each kept once, and for each row the number of its value.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// One value of a column.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Datum<'a> {
    Null,
    Number(f64),
    Text(&'a str),
}

impl<'a> Datum<'a> {
    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// SQL's order: nulls, then numbers, then text by its bytes.
    pub fn order(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }
}

/// The same value may stand twice, since in a column of unique values looking for repeats is waste.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Values {
    /// NaN stands for null.
    Numbers(#[serde(with = "raw")] Vec<f64>),
    /// Empty text stands for null.
    Texts {
        text: String,
        #[serde(with = "raw")]
        ends: Vec<u32>,
    },
}

impl Values {
    pub fn texts<T: AsRef<str>>(values: impl IntoIterator<Item = T>) -> Self {
        let mut text = String::new();
        let push = |value: T| {
            text.push_str(value.as_ref());
            text.len() as u32
        };
        let ends = values.into_iter().map(push).collect();
        Self::Texts { text, ends }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts { ends, .. } => ends.len(),
        }
    }

    #[inline]
    pub fn get(&self, code: usize) -> Datum<'_> {
        match self {
            Self::Numbers(numbers) => {
                numbers.get(code).copied().filter(|n| !n.is_nan()).map(Datum::Number)
            }
            Self::Texts { text, ends } => {
                let start = code.checked_sub(1).and_then(|before| ends.get(before)).unwrap_or(&0);
                let value = ends.get(code).and_then(|&end| text.get(*start as usize..end as usize));
                value.filter(|value| !value.is_empty()).map(Datum::Text)
            }
        }
        .unwrap_or(Datum::Null)
    }

    pub fn iter(&self) -> impl Iterator<Item = Datum<'_>> {
        (0..self.len()).map(|code| self.get(code))
    }
}

/// One code for each row, as narrow as the number of values allows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Codes {
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    Short(#[serde(with = "raw")] Vec<u16>),
    Long(#[serde(with = "raw")] Vec<u32>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cells {
    codes: Codes,
    pub values: Values,
    /// The codes of text that stands only in hidden rows, rising.
    pub unseen: Vec<u32>,
}

impl Cells {
    pub fn new(codes: &[u32], values: Values) -> Self {
        let codes = match values.len() {
            ..=0x100 => Codes::Bytes(codes.iter().map(|&code| code as u8).collect()),
            0x101..=0x1_0000 => Codes::Short(codes.iter().map(|&code| code as u16).collect()),
            _ => Codes::Long(codes.to_vec()),
        };
        Self { codes, values, unseen: Vec::new() }
    }

    /// The same text in every row. Empty text gives nulls.
    pub fn constant(text: &str, rows: u32) -> Self {
        Self::new(&vec![0; rows as usize], Values::texts([text]))
    }

    /// The same rows, with another value for each code.
    pub fn with_values(&self, values: Values) -> Self {
        Self { codes: self.codes.clone(), values, unseen: Vec::new() }
    }

    /// The rows of several columns, one after another. They stay numbers only if all are.
    pub fn chain(parts: &[&Self]) -> Self {
        let (mut codes, mut offset) = (Vec::new(), 0);
        for part in parts {
            codes.extend((0..part.rows()).map(|row| offset + part.code(row) as u32));
            offset += part.values.len() as u32;
        }
        let all = || parts.iter().flat_map(|part| part.values.iter());
        let values = if all().any(|value| matches!(value, Datum::Text(_))) {
            Values::texts(all().map(|value| match value {
                Datum::Null => String::new(),
                Datum::Number(number) => number.to_string(),
                Datum::Text(text) => text.to_owned(),
            }))
        } else {
            let number = |value| if let Datum::Number(number) = value { number } else { f64::NAN };
            Values::Numbers(all().map(number).collect())
        };
        Self::new(&codes, values)
    }

    pub fn rows(&self) -> u32 {
        (match &self.codes {
            Codes::Bytes(codes) => codes.len(),
            Codes::Short(codes) => codes.len(),
            Codes::Long(codes) => codes.len(),
        }) as u32
    }

    #[inline]
    pub fn code(&self, row: u32) -> usize {
        let row = row as usize;
        match &self.codes {
            Codes::Bytes(codes) => codes.get(row).map(|&code| code.into()),
            Codes::Short(codes) => codes.get(row).map(|&code| code.into()),
            Codes::Long(codes) => codes.get(row).map(|&code| code as usize),
        }
        .unwrap_or(usize::MAX)
    }

    #[inline]
    pub fn get(&self, row: u32) -> Datum<'_> {
        self.values.get(self.code(row))
    }

    /// For each code, its value's place among the distinct values; and how many those are.
    pub fn ranks(&self) -> (Vec<u32>, usize) {
        let mut sorted: Vec<(Datum<'_>, usize)> = self.values.iter().zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.order(&b.0));
        let (mut ranks, mut distinct) = (vec![0; sorted.len()], 0);
        for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
            for &(_, code) in equal {
                ranks.get_mut(code).into_iter().for_each(|rank| *rank = distinct as u32);
            }
            distinct += 1;
        }
        (ranks, distinct)
    }

    /// Sorts rows by this column, by counting. Equal ones keep their order.
    pub fn sort(&self, rows: &[u32], descending: bool) -> Vec<u32> {
        let (ranks, distinct) = self.ranks();
        let bucket = |row: u32| {
            let rank = *ranks.get(self.code(row))? as usize;
            Some(if descending { distinct - 1 - rank } else { rank })
        };
        let mut next = vec![0_usize; distinct];
        for bucket in rows.iter().filter_map(|&row| bucket(row)) {
            next.get_mut(bucket).into_iter().for_each(|count| *count += 1);
        }
        let mut before = 0;
        for start in &mut next {
            before += std::mem::replace(start, before);
        }
        let mut sorted = vec![0; rows.len()];
        for &row in rows {
            let Some(position) = bucket(row).and_then(|bucket| next.get_mut(bucket)) else {
                continue;
            };
            sorted.get_mut(*position).into_iter().for_each(|slot| *slot = row);
            *position += 1;
        }
        sorted
    }
}

/// Serialises numbers as their bytes in memory. The form is a cache, and never leaves its machine.
mod raw {
    use bytemuck::Pod;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(
        values: &[T],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(values))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(input: D) -> Result<Vec<T>, D::Error> {
        let bytes = <&[u8]>::deserialize(input)?;
        if !bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(D::Error::custom("a number is cut short"));
        }
        let mut values = vec![T::zeroed(); bytes.len() / size_of::<T>()];
        bytemuck::cast_slice_mut(&mut values).copy_from_slice(bytes);
        Ok(values)
    }
}
