//! Landlock: which files a child can open.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};

/// The newest version whose rights have been thought through here. Older kernels get what they know.
const KNOWN: ABI = ABI::V6;

pub(super) fn landlock_version() -> Option<u32> {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag, the call takes no attributes and makes nothing.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_VERSION) };
    u32::try_from(version).ok()
}

/// Rules that allow these paths and nothing else. There are none where the kernel has no Landlock.
pub(super) fn ruleset(readable: &[PathBuf], scratch: Option<&Path>) -> io::Result<Option<OwnedFd>> {
    if landlock_version().is_none() {
        return Ok(None);
    }
    // The library gives up quietly by default, so a missing ruleset has to count as a failure.
    let ruleset = build(readable, scratch).ok().flatten();
    Ok(Some(ruleset.ok_or(io::ErrorKind::Unsupported)?))
}

fn build(readable: &[PathBuf], scratch: Option<&Path>) -> Result<Option<OwnedFd>, RulesetError> {
    let write = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate;
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(KNOWN))?
        .handle_access(AccessNet::from_all(KNOWN))?
        .scope(Scope::from_all(KNOWN))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(KNOWN)))?
        .add_rules(path_beneath_rules(["/dev/null"], write))?
        .add_rules(path_beneath_rules(scratch, write | AccessFs::ReadDir | AccessFs::MakeReg))?;
    Ok(ruleset.into())
}

pub(super) fn restrict(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: the call takes a descriptor and flags, and touches no memory.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
