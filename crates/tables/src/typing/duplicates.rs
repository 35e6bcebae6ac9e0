//! Rows that stand in a table twice.

use std::hash::BuildHasher;

use foldhash::HashMap;

use super::column::Reading;

/// The rows that say all that an earlier row says.
pub(super) fn duplicates(columns: &[Reading<'_>], rows: &[u32]) -> Vec<u32> {
    if columns.len() < 2 || columns.iter().any(numbers_the_rows) {
        return Vec::new();
    }
    // Two of a million rows share 64 bits by chance in one table of forty million.
    let hasher = foldhash::quality::FixedState::default();
    let mut hashes = vec![0_u64; rows.len()];
    for Reading { cells, .. } in columns {
        let by_code: Vec<u64> =
            cells.spellings.iter().map(|spelling| hasher.hash_one(spelling.cell.stored)).collect();
        for (hash, &code) in hashes.iter_mut().zip(&cells.codes) {
            *hash = hasher.hash_one((*hash, by_code.get(code as usize)));
        }
    }
    let mut sorted = hashes.clone();
    sorted.sort_unstable();
    let mut met: HashMap<u64, bool> =
        sorted.array_windows().filter(|[a, b]| a == b).map(|&[hash, _]| (hash, false)).collect();
    let mut repeats =
        |hash: &u64| met.get_mut(hash).is_some_and(|met| std::mem::replace(met, true));
    rows.iter().zip(&hashes).filter(|(_, hash)| repeats(hash)).map(|(&row, _)| row).collect()
}

/// A column that only rises, as serial numbers do, leaves no two rows alike.
fn numbers_the_rows(Reading { cells, .. }: &Reading<'_>) -> bool {
    let texts = cells.spellings.iter().map(|spelling| spelling.cell.stored);
    cells.spellings.len() == cells.codes.len()
        && texts.is_sorted_by(|above, below| (above.len(), above) < (below.len(), below))
}
