//! Handing descriptors to another process, and keeping them from one.

use std::io;
use std::mem::{size_of, zeroed};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

type Pair = [RawFd; 2];
const PAIR_BYTES: u32 = size_of::<Pair>() as u32;

/// Sends two descriptors over a socket.
pub(crate) fn send(socket: &UnixStream, pair: [BorrowedFd<'_>; 2]) -> io::Result<()> {
    with_message(|message| {
        // SAFETY: the message's control buffer is aligned, and has room for a header and the pair.
        unsafe {
            let header = libc::CMSG_FIRSTHDR(message);
            (*header).cmsg_level = libc::SOL_SOCKET;
            (*header).cmsg_type = libc::SCM_RIGHTS;
            (*header).cmsg_len = libc::CMSG_LEN(PAIR_BYTES) as _;
            libc::CMSG_DATA(header).cast::<Pair>().write_unaligned(pair.map(|fd| fd.as_raw_fd()));
            match libc::sendmsg(socket.as_raw_fd(), message, 0) {
                1 => Ok(()),
                _ => Err(io::Error::last_os_error()),
            }
        }
    })
}

/// Waits for two descriptors. There are none once the other end has closed.
pub(crate) fn receive(socket: &UnixStream) -> Option<[OwnedFd; 2]> {
    with_message(|message| {
        // SAFETY: the buffers outlive the call, the header is checked before its data is read, and
        // descriptors that arrive belong to nothing else.
        unsafe {
            if libc::recvmsg(socket.as_raw_fd(), message, 0) != 1 {
                return None;
            }
            let header = libc::CMSG_FIRSTHDR(message);
            if header.is_null() || (*header).cmsg_len as u64 != libc::CMSG_LEN(PAIR_BYTES) as u64 {
                return None;
            }
            let pair = libc::CMSG_DATA(header).cast::<Pair>().read_unaligned();
            Some(pair.map(|fd| OwnedFd::from_raw_fd(fd)))
        }
    })
}

/// Lends a message of one byte, with room for a pair of descriptors.
fn with_message<T>(work: impl FnOnce(&mut libc::msghdr) -> T) -> T {
    let mut byte = 0_u8;
    let mut data = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    let mut control = [0_u64; 8];
    // SAFETY: all zeroes are a valid `msghdr`, and `CMSG_SPACE` only does arithmetic.
    let (mut message, space) = unsafe { (zeroed::<libc::msghdr>(), libc::CMSG_SPACE(PAIR_BYTES)) };
    message.msg_iov = &raw mut data;
    message.msg_iovlen = 1;
    message.msg_control = control.as_mut_ptr().cast();
    message.msg_controllen = space as _;
    work(&mut message)
}

/// When descriptors are closed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Close {
    Now,
    OnExec,
}

/// Closes all but the standard three, such as those that the user's shell left open.
///
/// # Safety
/// With [`Close::Now`], nothing in the process may own one of them.
pub(crate) unsafe fn close_inherited(when: Close) {
    #[cfg(target_os = "linux")]
    {
        let flags = if when == Close::OnExec { libc::CLOSE_RANGE_CLOEXEC } else { 0 };
        // SAFETY: the caller's promise.
        if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, flags) } == 0 {
            return;
        }
    }
    let open_files = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    for fd in 3..open_files.unwrap_or(u64::MAX).min(65_536) as RawFd {
        // SAFETY: the caller's promise.
        unsafe {
            match when {
                Close::Now => libc::close(fd),
                Close::OnExec => libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC),
            };
        }
    }
}
