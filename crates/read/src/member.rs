//! What archives, mailboxes and messages share: reading the files inside them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use foldhash::HashMap;

use crate::{Context, Document, Member, ReadError};

/// Reads one member a level deeper. Whatever goes wrong costs only that member.
pub(crate) fn read(
    name: &str,
    context: &Context<'_>,
    reader: impl FnOnce(&Context<'_>) -> Result<Document, ReadError>,
) -> Member {
    let document = context.nested().and_then(|context| {
        catch_unwind(AssertUnwindSafe(|| reader(&context)))
            .unwrap_or_else(|_| Err(ReadError::damaged("its parser could not go on")))
    });
    Member { name: name.into(), document }
}

/// Numbers the members that share a name, so that each can be told apart and cited.
pub(crate) fn name_apart(members: &mut [Member]) {
    let mut uses: HashMap<String, u32> = HashMap::default();
    for member in members {
        while let Some(count) = uses.get_mut(&member.name) {
            *count += 1;
            member.name = format!("{} ({count})", member.name);
        }
        uses.insert(member.name.clone(), 1);
    }
}
