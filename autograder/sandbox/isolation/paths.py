"""Which files a student's process may read: the system and the libraries, less the secrets."""

import glob
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_SYSTEM = (
    "/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/bin "
    "/usr/local/lib /usr/local/share/fonts /etc/alternatives /etc/fonts /etc/group "
    "/etc/ld.so.cache /etc/localtime /etc/mime.types /etc/nsswitch.conf /etc/os-release "
    "/etc/passwd /etc/ssl/certs /etc/ssl/openssl.cnf /dev/random /dev/urandom /dev/zero "
    "/proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /sys/fs/cgroup"
)
# What programs such as gcc, java, R and convert need. Never all of /etc, which root could read.
_PROGRAMS = (
    "/sbin /usr/sbin /usr/include /usr/local/include /etc/debian_version /etc/ghostscript "
    "/etc/hostname /etc/hosts /etc/ImageMagick-* /etc/java-*/*.cfg /etc/java-*/*.properties "
    "/etc/java-*/security /etc/ld.so.conf /etc/ld.so.conf.d /etc/locale.alias /etc/magic "
    "/etc/magic.mime /etc/matplotlibrc /etc/papersize /etc/perl /etc/protocols /etc/python3* "
    "/etc/R/ldpaths /etc/R/Makeconf /etc/R/Renviron /etc/services /etc/terminfo /etc/texmf "
    "/etc/timezone /var/cache/fontconfig /var/lib/ghostscript /var/lib/texmf /proc/filesystems "
    "/proc/loadavg /proc/uptime /proc/version /proc/vmstat /sys/devices/system/node "
    "/sys/kernel/mm/transparent_hugepage"
)
_PYTHON = "bin etc/fonts include lib lib64 libexec share pyvenv.cfg"


@dataclass(frozen=True)
class Readable:
    trees: tuple[str, ...]  # folders with all that is below them, and single files
    listable: tuple[str, ...]  # folders that `import` must list, though they hold a secret


def libraries(secrets: list[Path]) -> list[str]:
    """`sys.path`, less the course's own folders that PYTHONPATH or an editable install put there.

    Installed packages count even if they are inside a secret folder, as a course's .venv is.
    """
    return [
        entry
        for entry in sys.path
        if entry.endswith("-packages")
        or Path(entry).is_relative_to(Path(sys.base_prefix, sys.platlibdir))
        or not any(map(Path(entry).resolve().is_relative_to, secrets))
    ]


def own_package() -> list[Path]:
    """Every place where this package might be installed. It carries the bundled solutions."""
    home = str(Path(__file__).resolve().parents[3])  # `sys.path` may have only a link into it
    return [Path(entry).resolve() / "autograder" for entry in (*sys.path, home)]


def is_own_package(path: Path) -> bool:
    """Whether it is in this package, or is the clone that an editable install runs from."""
    return path == Path(__file__).resolve().parents[3] or any(
        map(path.is_relative_to, own_package())
    )


def roots() -> set[Path]:
    """What would be readable if there were no secrets, by the names that programs use."""
    found = {Path(path) for each in f"{_SYSTEM} {_PROGRAMS}".split() for path in glob.glob(each)}
    found |= {Path(p, name) for p in (sys.prefix, sys.base_prefix) for name in _PYTHON.split()}
    return {path for path in found | set(map(Path, sys.path)) if path.exists()}


def readable(secrets: list[Path]) -> Readable:
    """The paths to allow. Call it after `sys.path` has been cut down to `libraries`."""
    importable = {Path(entry).resolve() for entry in sys.path}
    hidden = {secret for secret in secrets if secret.exists()}
    resolved = {root.resolve() for root in roots()}
    trees = {tree for root in resolved for tree in without(root, hidden)}
    return Readable(
        tuple(str(tree) for tree in trees if trees.isdisjoint(tree.parents)),
        tuple(str(library) for library in (importable & resolved) - trees - hidden),
    )


def without(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """The largest parts of `path` that hold nothing hidden. Landlock cannot deny, only allow."""
    if path in hidden:
        return
    if not (hidden := {secret for secret in hidden if secret.is_relative_to(path)}):
        yield path
        return
    for entry in os.scandir(path):
        if not entry.is_symlink():
            yield from without(Path(entry.path), hidden)
