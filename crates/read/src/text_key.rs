//! Finding the distinct values among millions of cells.

/// A cell's text as a key of a map. Short text, as most is, is compared without a look at the table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextKey<'a>(Key<'a>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// Its length, and its two ends, which between them hold all of it.
    Short(u8, u64, u64),
    Long(&'a str),
}

impl<'a> From<&'a str> for TextKey<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends = match bytes.len() {
            17.. => return Self(Key::Long(text)),
            8.. => ends::<8>(bytes),
            4.. => ends::<4>(bytes),
            2.. => ends::<2>(bytes),
            _ => ends::<1>(bytes),
        };
        let [first, last] = ends.unwrap_or_default();
        Self(Key::Short(bytes.len() as u8, first, last))
    }
}

#[inline]
fn ends<const N: usize>(bytes: &[u8]) -> Option<[u64; 2]> {
    let word = |part: &[u8; N]| {
        let mut word = [0; 8];
        *word.first_chunk_mut()? = *part;
        Some(u64::from_le_bytes(word))
    };
    Some([word(bytes.first_chunk()?)?, word(bytes.last_chunk()?)?])
}

#[cfg(test)]
mod tests {
    use super::TextKey;

    #[test]
    fn every_byte_and_the_length_count() {
        let text = |length, at| (0..length).map(|it| if it == at { 'b' } else { 'a' }).collect();
        let texts: Vec<String> =
            (0..20).flat_map(|length| (0..=length).map(move |at| text(length, at))).collect();
        let keys: foldhash::HashSet<_> =
            texts.iter().map(|it| TextKey::from(it.as_str())).collect();
        assert_eq!(keys.len(), texts.len());
    }
}
