//! seccomp: which system calls a child can make.
//!
//! Every other call fails as if the kernel lacked it, which libraries know how to handle. No child has
//! a way to make a socket or a process, to send a signal, or to change a file's owner, mode or times.

use std::collections::BTreeMap;
use std::io;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, TargetArch,
};

/// Memory, threads, time, and descriptors that are already open.
#[rustfmt::skip]
const COMPUTING: &[c_long] = &[
    SYS_read, SYS_write, SYS_writev, SYS_recvfrom, SYS_sendto, SYS_close,
    SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk,
    SYS_futex, SYS_sched_yield, SYS_sched_getaffinity, SYS_set_robust_list, SYS_rseq,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    SYS_clock_gettime, SYS_gettimeofday, SYS_clock_nanosleep, SYS_nanosleep,
    SYS_getrandom, SYS_getpid, SYS_gettid, SYS_exit, SYS_exit_group,
];

/// What a fork server needs besides, and takes away from each worker.
#[rustfmt::skip]
const SERVING: &[c_long] = &[
    SYS_recvmsg, SYS_kill, SYS_wait4, SYS_getppid, SYS_prctl, SYS_seccomp, SYS_dup3,
    #[cfg(target_arch = "x86_64")]
    SYS_dup2,
];

/// What it takes to load a program and to use the files that Landlock allows.
#[rustfmt::skip]
const RUNNING_A_PROGRAM: &[c_long] = &[
    SYS_execve, SYS_set_tid_address, SYS_uname, SYS_sysinfo, SYS_getrusage, SYS_times,
    SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getppid, SYS_getcpu, SYS_clock_getres,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_umask, SYS_mkdirat, SYS_unlinkat,
    SYS_lseek, SYS_readv, SYS_pread64, SYS_pwrite64, SYS_ftruncate, SYS_fsync, SYS_fdatasync,
    SYS_dup, SYS_dup3, SYS_pipe2, SYS_ppoll, SYS_pselect6,
];

/// Older forms of those calls, which newer architectures never had.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER_FORMS: &[c_long] = &[
    SYS_arch_prctl, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir, SYS_unlink,
    SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_time,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_FORMS: &[c_long] = &[];

/// The calls that open a file, and which argument has the flags.
const OPENING: &[(c_long, u8)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];

const REMOVING: &[c_long] = &[
    SYS_unlinkat,
    #[cfg(target_arch = "x86_64")]
    SYS_unlink,
];

const ABSENT: SeccompAction = SeccompAction::Errno(ENOSYS.cast_unsigned());

/// For each call, the cases in which it matches. With no case, it always does.
type Rules = BTreeMap<i64, Vec<SeccompRule>>;

pub(super) fn has_seccomp() -> bool {
    let action = SECCOMP_RET_ERRNO;
    // SAFETY: the call only reads `action`.
    let known =
        unsafe { syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &raw const action) == 0 };
    known && TargetArch::try_from(std::env::consts::ARCH).is_ok()
}

/// Compiled filters. There are none where the kernel has no seccomp.
pub(super) struct Filters(Vec<BpfProgram>);

impl Filters {
    pub fn for_fork_server() -> io::Result<Self> {
        Self::compile(|| {
            let mut rules = computing()?;
            rules.extend(always(SERVING).into_iter().chain(always(&[SYS_clone])));
            Ok(vec![allow(rules)?])
        })
    }

    /// Goes on top of the server's. It is installed for every file, and a short filter is quicker.
    pub fn for_worker() -> io::Result<Self> {
        Self::compile(|| {
            let mut rules = always(SERVING);
            rules.insert(SYS_clone, vec![when_bits(0, CLONE_THREAD, 0)?]);
            Ok(vec![filter(rules, SeccompAction::Allow, ABSENT)?])
        })
    }

    pub fn for_program() -> io::Result<Self> {
        Self::compile(|| {
            // A removed file that is still open or mapped takes space that no listing shows. Removing
            // one therefore does nothing, but seems to work, as `tempfile` and its like need.
            let pretend = filter(always(REMOVING), SeccompAction::Allow, SeccompAction::Errno(0))?;
            Ok(vec![pretend, allow(running_a_program()?)?])
        })
    }

    fn compile(filters: impl Fn() -> Result<Vec<BpfProgram>, BackendError>) -> io::Result<Self> {
        let filters = if has_seccomp() { filters() } else { Ok(Vec::new()) };
        filters.map(Self).map_err(|_| io::ErrorKind::Unsupported.into())
    }

    pub fn install(&self) -> io::Result<()> {
        let install =
            |filter| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error());
        self.0.iter().map(Vec::as_slice).try_for_each(install)
    }
}

fn computing() -> Result<Rules, BackendError> {
    let mut rules = always(COMPUTING);
    // Threads, but no processes. `clone3` hides its flags from seccomp, and libc does without it.
    rules.insert(SYS_clone, vec![when_bits(0, CLONE_THREAD, CLONE_THREAD)?]);
    // Its own limits, which it can only lower.
    rules.insert(SYS_prlimit64, when_one_of(0, &[0])?);
    Ok(rules)
}

fn running_a_program() -> Result<Rules, BackendError> {
    let mut rules = computing()?;
    rules.extend(always(RUNNING_A_PROGRAM).into_iter().chain(always(OLDER_FORMS)));
    // Not `F_SETOWN`, which has the kernel signal another process, and no locks.
    let commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL];
    rules.insert(SYS_fcntl, when_one_of(1, &commands)?);
    rules.insert(
        SYS_ioctl,
        when_one_of(1, &[FIOCLEX, FIONCLEX, FIONBIO].map(|code| code as c_int))?,
    );
    // No nameless files. And no truncating without writing, which Landlock missed before version 3.
    let nameless = O_TMPFILE & !O_DIRECTORY;
    for &(call, flags) in OPENING {
        let cases = vec![
            when_bits(flags, nameless | O_TRUNC, 0)?,
            when_bits(flags, nameless | O_WRONLY | O_RDWR, O_WRONLY)?,
            when_bits(flags, nameless | O_WRONLY | O_RDWR, O_RDWR)?,
        ];
        rules.insert(call, cases);
    }
    Ok(rules)
}

fn always(calls: &[c_long]) -> Rules {
    calls.iter().map(|call| (*call, Vec::new())).collect()
}

fn when_one_of(argument: u8, values: &[c_int]) -> Result<Vec<SeccompRule>, BackendError> {
    values.iter().map(|value| when_bits(argument, !0, *value)).collect()
}

fn when_bits(argument: u8, mask: c_int, value: c_int) -> Result<SeccompRule, BackendError> {
    let [mask, value] = [mask, value].map(|bits| u64::from(bits.cast_unsigned()));
    let masked = SeccompCmpOp::MaskedEq(mask);
    SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, masked, value)?])
}

fn allow(rules: Rules) -> Result<BpfProgram, BackendError> {
    filter(rules, ABSENT, SeccompAction::Allow)
}

fn filter(
    rules: Rules,
    otherwise: SeccompAction,
    on_match: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, otherwise, on_match, std::env::consts::ARCH.try_into()?)?.try_into()
}
