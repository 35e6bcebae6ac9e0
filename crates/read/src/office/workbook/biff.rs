//! What the two binary formats, XLS and XLSB, encode alike.

use super::condition::{Axis, Comparison, Operand, Step};
use super::model::{Strings, Value};

/// The rest of a record. Past its end, everything reads as zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Bytes<'b>(pub &'b [u8]);

impl<'b> Bytes<'b> {
    pub fn take(&mut self, count: usize) -> &'b [u8] {
        let (taken, rest) = self.0.split_at(count.min(self.0.len()));
        self.0 = rest;
        taken
    }

    pub fn skip(&mut self, count: usize) -> &mut Self {
        self.take(count);
        self
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        self.take(N).try_into().unwrap_or([0; N])
    }

    pub fn u8(&mut self) -> u8 {
        u8::from_le_bytes(self.array())
    }

    pub fn u16(&mut self) -> u16 {
        u16::from_le_bytes(self.array())
    }

    pub fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.array())
    }

    pub fn f64(&mut self) -> f64 {
        Some(f64::from_le_bytes(self.array())).filter(|it| it.is_finite()).unwrap_or(0.0)
    }

    /// UTF-16 units. If they are not `wide`, each is stored without its high byte.
    pub fn units(&mut self, count: usize, wide: bool) -> Vec<u16> {
        if !wide {
            return self.take(count).iter().map(|byte| (*byte).into()).collect();
        }
        let pairs = self.take(count.saturating_mul(2)).as_chunks().0;
        pairs.iter().map(|pair| u16::from_le_bytes(*pair)).collect()
    }

    /// A number packed into four bytes.
    pub fn packed_number(&mut self) -> Value {
        let bits = self.u32();
        let float = f64::from_bits(u64::from(bits & !3) << 32);
        let number = if bits & 2 != 0 { f64::from(bits as i32 >> 2) } else { float };
        let number = if number.is_finite() { number } else { 0.0 };
        Value::Number(if bits & 1 != 0 { number / 100.0 } else { number })
    }
}

pub(super) fn error(code: u8, strings: &mut Strings) -> Value {
    let names = ["#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"];
    Value::Error(
        strings.add(
            names
                .get(
                    [0x00, 0x07, 0x0f, 0x17, 0x1d, 0x24]
                        .iter()
                        .position(|it| *it == code)
                        .unwrap_or(names.len()),
                )
                .unwrap_or(&"#N/A"),
        ),
    )
}

/// A compiled formula of a conditional format. XLSB's are `wide`: its rows take four bytes.
pub(super) fn steps(mut code: Bytes<'_>, wide: bool) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    while !code.0.is_empty() {
        let token = code.u8();
        let apply = |name: &str, count| Step::Apply(name.into(), count);
        // From 0x20 on, the two high bits only say how the result is used.
        steps.push(match if token < 0x20 { token } else { token & 0x1f | 0x20 } {
            0x03..=0x08 => apply(["+", "-", "*", "/", "^", "&"].get(usize::from(token - 3))?, 2),
            0x09..=0x0e => {
                let sign = ["<", "<=", "=", ">=", ">", "<>"].get(usize::from(token - 9))?;
                Step::Compare(Comparison::strip(sign)?.0)
            }
            0x13 => apply("-", 1),
            0x12 | 0x15 => continue,
            0x17 => {
                let (count, wide) =
                    if wide { (code.u16(), true) } else { (code.u8().into(), code.u8() & 1 != 0) };
                let text = String::from_utf16_lossy(&code.units(count.into(), wide));
                Step::Constant(Operand::Text(text.to_lowercase()))
            }
            0x19 if code.take(3).first().is_some_and(|kind| kind & 0x14 == 0) => continue,
            0x1d => Step::Constant(Operand::Boolean(code.u8() != 0)),
            0x1e => Step::Constant(Operand::Number(code.u16().into())),
            0x1f => Step::Constant(Operand::Number(code.f64())),
            0x21 => function(code.u16()).map(|(name, count)| apply(name, count))?,
            0x22 => {
                let count = code.u8();
                apply(function(code.u16())?.0, count.into())
            }
            0x24 | 0x2c => {
                let (row, bits) = if wide { (code.u32(), 20) } else { (code.u16().into(), 16) };
                let column = code.u16();
                let axis = |relative: bool, index: u32, bits: u32| match relative {
                    true => Axis::Offset(((index << (32 - bits)) as i32 >> (32 - bits)).into()),
                    false => Axis::Fixed(index),
                };
                let across =
                    axis(column & 0x4000 != 0, (column & 0x3fff).into(), if wide { 14 } else { 8 });
                Step::Cell(axis(column & 0x8000 != 0, row, bits), across)
            }
            _ => return None,
        });
    }
    Some(steps)
}

/// A function's name and usual number of operands.
fn function(number: u16) -> Option<(&'static str, usize)> {
    Some(match number {
        1 => ("IF", 3),
        3 => ("ISERROR", 1),
        8 => ("ROW", 0),
        9 => ("COLUMN", 0),
        24 => ("ABS", 1),
        32 => ("LEN", 1),
        34 => ("TRUE", 0),
        35 => ("FALSE", 0),
        36 => ("AND", 2),
        37 => ("OR", 2),
        38 => ("NOT", 1),
        39 => ("MOD", 2),
        82 => ("SEARCH", 2),
        115 => ("LEFT", 2),
        116 => ("RIGHT", 2),
        118 => ("TRIM", 1),
        127 => ("ISTEXT", 1),
        128 => ("ISNUMBER", 1),
        129 => ("ISBLANK", 1),
        _ => return None,
    })
}
