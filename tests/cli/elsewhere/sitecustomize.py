"""Takes from the grader's own modules what macOS or Windows lacks. This is not either system.

Put this folder on PYTHONPATH, after a folder named `darwin` or `win32`. That variable is passed on
to every process that the grader starts. Libraries still see Linux, since they were built for it.
"""

import builtins
import ctypes
import os
import select
import signal
import socket
import sys

import psutil

SYSTEM = os.path.basename(os.environ["PYTHONPATH"].split(os.pathsep)[0])
MODULES = {"landlock", "pyseccomp"}
NAMES = {
    os: "O_PATH memfd_create pidfd_open pipe2 sched_getaffinity sched_setaffinity unshare",
    select: "epoll",
    signal: "",
    socket: "",
}
C_FUNCTIONS = {"capget", "capset", "mount", "prctl", "sem_init", "syscall", "unshare"}
if SYSTEM == "win32":
    MODULES |= {"_posixshmem", "fcntl", "grp", "pwd", "resource", "termios"}
    NAMES[os] += " fork geteuid getpgid getuid killpg register_at_fork setpgid WNOHANG"
    NAMES[select] += " poll"
    NAMES[signal] += " ITIMER_PROF SIGALRM SIGKILL SIGPROF setitimer"
    NAMES[socket] += " AF_UNIX MSG_DONTWAIT recv_fds send_fds"


def is_ours(namespace):
    return f"{os.sep}autograder{os.sep}" in (namespace.get("__file__") or "")


class Lacking:
    """A module as the grader sees it."""

    def __init__(self, module, **changed):
        vars(self).update(changed, _module=module)

    def __getattr__(self, name):
        if name in NAMES.get(self._module, "").split():
            raise AttributeError(f"{SYSTEM} has no {name}")
        return getattr(self._module, name)

    def __setattr__(self, name, value):
        setattr(self._module, name, value)


def own_process(*_, **options):
    if SYSTEM == "win32":
        raise TypeError("win32 cannot open its own process as a library")
    return ctypes.CDLL(None, **options)


SEEN_AS = {module: Lacking(module) for module in NAMES} | {
    sys: Lacking(sys, platform=SYSTEM),
    psutil: Lacking(psutil, LINUX=False),
    ctypes: Lacking(ctypes, CDLL=own_process),
}


def checked_import(name, globals=None, *arguments, real=builtins.__import__, **keywords):
    if not is_ours(globals or {}):
        return real(name, globals, *arguments, **keywords)
    if name in MODULES:
        raise ModuleNotFoundError(f"{SYSTEM} has no {name}")
    module = real(name, globals, *arguments, **keywords)
    return SEEN_AS.get(module, module)


def audit(event, arguments):
    if event == "ctypes.dlsym" and arguments[1] in C_FUNCTIONS:
        error = AttributeError(f"{SYSTEM} has no {arguments[1]}")
    elif event in ("open", "os.listdir") and str(arguments[0]).startswith(("/proc", "/sys")):
        error = FileNotFoundError(f"{SYSTEM} has no {arguments[0]}")
    else:
        return
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals["__name__"].split(".")[0] in sys.stdlib_module_names:
        frame = frame.f_back
    if is_ours(frame.f_globals):
        raise error


builtins.__import__ = checked_import
sys.addaudithook(audit)
