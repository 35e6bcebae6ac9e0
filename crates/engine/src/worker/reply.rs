//! Decodes what a worker sends, which a hostile file may have chosen.

use lazaret_sandbox::Stop;
use postcard::de_flavors::{Flavor, Slice};
use serde::de::DeserializeOwned;

/// A quarter of the smallest stack that a thread of ours has.
const STACK_BYTES: usize = 512 * 1024;

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Stop> {
    let shallow = Shallow { bytes: Slice::new(bytes), start: stack_position() };
    let mut decoder = postcard::Deserializer::from_flavor(shallow);
    let value = T::deserialize(&mut decoder).map_err(|_| Stop::Crashed)?;
    decoder.finalize().is_ok_and(<[u8]>::is_empty).then_some(value).ok_or(Stop::Crashed)
}

/// Fails before values nested in each other overflow the stack, as postcard has no limit on depth.
struct Shallow<'de> {
    bytes: Slice<'de>,
    start: usize,
}

fn stack_position() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}

impl<'de> Flavor<'de> for Shallow<'de> {
    type Remainder = &'de [u8];
    type Source = &'de [u8];

    /// Every list, option and variant starts with a call to this.
    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        if self.start.abs_diff(stack_position()) > STACK_BYTES {
            return Err(postcard::Error::DeserializeBadEncoding);
        }
        self.bytes.pop()
    }

    fn size_hint(&self) -> Option<usize> {
        self.bytes.size_hint()
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'de [u8]> {
        self.bytes.try_take_n(count)
    }

    fn finalize(self) -> postcard::Result<Self::Remainder> {
        self.bytes.finalize()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Nest(Vec<Nest>);

    #[test]
    fn endless_nesting_and_false_lengths_are_refused() {
        assert_eq!(decode(&[1, 0]), Ok(Nest(vec![Nest(vec![])])));
        assert_eq!(decode::<Nest>(&vec![1; 10_000_000]), Err(Stop::Crashed));
        assert_eq!(decode::<Nest>(&[0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]), Err(Stop::Crashed));
    }
}
