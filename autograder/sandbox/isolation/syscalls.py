"""The seccomp filter: an allow-list, so a system call newer than this file does not exist."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, NE, Arg

from autograder.sandbox.isolation import libc
from autograder.sandbox.isolation.layout import Unavailable
from autograder.sandbox.limits import cap_tasks

# Those that name a path are for the file rules. The rest touch only the caller or what it holds.
_ALLOWED = """
access alarm arch_prctl brk capget chdir clock_getres clock_gettime clock_nanosleep close
close_range copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait
epoll_pwait2 epoll_wait eventfd eventfd2 execve exit exit_group faccessat faccessat2 fadvise64
fchdir flock fstat fstatfs ftruncate futex get_mempolicy getcpu getcwd getdents getdents64 getegid
geteuid getgid getgroups getitimer getpeername getpgid getpgrp getpid getppid getpriority getrandom
getresgid getresuid getrlimit getrusage getsid getsockname getsockopt gettid gettimeofday getuid
link linkat lseek lstat madvise membarrier mincore mkdir mkdirat mknod mknodat mmap mprotect mremap
msync munmap nanosleep newfstatat pause pipe pipe2 poll ppoll pread64 preadv preadv2 pselect6
pwrite64 pwritev pwritev2 read readlink readlinkat readv recvfrom recvmsg rename renameat renameat2
restart_syscall rmdir rseq rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend
rt_sigtimedwait sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getparam
sched_getscheduler sched_yield select sendfile sendmsg sendto set_robust_list set_tid_address
setitimer setrlimit shutdown sigaltstack stat statfs statx symlink symlinkat sysinfo time
timer_create timer_delete timer_settime timerfd_create timerfd_settime times umask uname unlink
unlinkat wait4 waitid write writev
"""
# Honest code calls these in passing (`shutil.copy` sets a mode), so they succeed and do nothing.
_IGNORED = """
chmod chown fchmod fchmodat fchown fchownat fdatasync fsync lchown sched_setaffinity setpgid
setpriority setsid setsockopt
"""
_UNSUPPORTED = "fallocate fgetxattr flistxattr getxattr lgetxattr listxattr llistxattr"
_DENIED = "bind connect socket truncate"

SIGNALS = "kill", "tgkill", "tkill"

_NAMESPACE_FLAGS = 0x7E020080
_IOCTLS = "FIOCLEX", "FIONBIO", "FIONCLEX", "FIONREAD", "TCGETS", "TIOCGWINSZ"
# Not F_SETOWN, which aims signals at any process, nor leases, which make other processes wait.
_FCNTLS = "DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK", "SETLKW"
_PRCTLS = 1, 15, 16, 23  # the signal for a parent's death; set and get a name; read a capability

_PR_SET_NO_NEW_PRIVS = 38
_SET_MODE_FILTER, _NEW_LISTENER = 1, 8
_INSTRUCTION_BYTES = 8
_LISTENER_TAKEN = (
    "Another program holds the one seccomp listener, as WSL2 does with mirrored networking. "
    "There, set `networkingMode=nat` in .wslconfig and run `wsl --shutdown`."
)


class Filter:
    """Compiled once in the warm parent, and loaded by each fork.

    If it is `supervised`, forks and signals wait for approval. If not, the caller must have put
    other processes out of reach.
    """

    def __init__(self, *, supervised: bool) -> None:
        self._supervised = supervised
        try:
            program = _program(seccomp.NOTIFY if supervised else seccomp.ALLOW)
        except OSError as error:  # libseccomp has asked the kernel what it supports
            raise self._refusal(error) from None
        self._program = ctypes.create_string_buffer(program, len(program))
        self._seccomp = number("seccomp")

    def load(self) -> int | None:
        """Apply it for good. If it is supervised, return the descriptor on which requests come."""
        if not self._supervised:
            cap_tasks()
        length = len(self._program) // _INSTRUCTION_BYTES
        program = struct.pack("HP", length, ctypes.addressof(self._program))
        flags = _NEW_LISTENER if self._supervised else 0
        try:
            libc.call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
            listener = libc.call("syscall", self._seccomp, _SET_MODE_FILTER, flags, program)
        except OSError as error:
            raise self._refusal(error) from None
        return listener if self._supervised else None

    def _refusal(self, error: OSError) -> Unavailable:
        if error.errno == errno.EBUSY:
            return Unavailable(_LISTENER_TAKEN)
        if self._supervised:
            return Unavailable("Seccomp has no listeners here. They need libseccomp 2.5 or later.")
        return Unavailable(f"The kernel refuses seccomp filters ({error.strerror}).")


def number(name: str) -> int:
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


def _program(on_forks_and_signals: int) -> bytes:
    """The filter as BPF."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: Arg) -> None:
        for name in names.split():
            if number(name) >= 0:  # this architecture has it, and this libseccomp knows it
                rules.add_rule(action, name, *conditions)

    add(seccomp.ALLOW, _ALLOWED)
    add(seccomp.ERRNO(0), _IGNORED)
    add(seccomp.ERRNO(errno.EOPNOTSUPP), _UNSUPPORTED)
    add(seccomp.ERRNO(errno.EACCES), _DENIED)
    add(on_forks_and_signals, " ".join(("fork", "vfork", *SIGNALS)))
    add(on_forks_and_signals, "clone", Arg(0, MASKED_EQ, _NAMESPACE_FLAGS, 0))
    add(seccomp.ALLOW, "prlimit64", Arg(0, EQ, 0))
    # A datagram socket could write to any socket that has a name.
    add(seccomp.ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, 1))
    # `Path.touch` creates a file only if setting its time to "now" fails.
    add(seccomp.ERRNO(0), "utimensat", Arg(2, NE, 0))
    add(seccomp.ERRNO(0), "utimensat", Arg(1, EQ, 0))
    for name, flags in ("open", 1), ("openat", 2):
        # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty any file that can be read.
        add(seccomp.ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        add(seccomp.ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        add(seccomp.ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    for name in _IOCTLS:
        add(seccomp.ALLOW, "ioctl", Arg(1, EQ, getattr(termios, name)))
    for name in _FCNTLS:
        add(seccomp.ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, f"F_{name}")))
    for option in _PRCTLS:
        add(seccomp.ALLOW, "prctl", Arg(0, EQ, option))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
