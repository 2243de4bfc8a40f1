//! What does the worker give up before it reads a model file?

use nix::libc;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// Pages stay quick while the model takes every core.
const NICENESS: i32 = 5;

/// io_uring can open a socket without calling `socket`.
const SOCKET_CALLS: [i64; 3] = [libc::SYS_socket, libc::SYS_socketpair, libc::SYS_io_uring_setup];

/// x86-64 kernels may also offer each call under its x32 number.
const X32: i64 = 0x4000_0000;

/// For good: no thread of this process can open a socket, and threads started from this one yield the CPU.
pub fn enter() -> anyhow::Result<()> {
    rustix::process::nice(NICENESS)?;
    let denied = SOCKET_CALLS.into_iter().flat_map(|call| [call, call | X32]).map(|call| (call, Vec::new()));
    let filter = SeccompFilter::new(
        denied.collect(),
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EPERM.cast_unsigned()),
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)?)
}
