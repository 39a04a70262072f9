#!/usr/bin/env bash
# Runs the sandbox's tests, or any command, under another kernel. Run it as root on Debian.
#
#   on_kernel.sh runsc [COMMAND...]   gVisor. Needs the package runsc, or $RUNSC
#   on_kernel.sh qemu [COMMAND...]    Debian's kernel, or the .deb that $KERNEL names, in software
#                                     emulation. Needs qemu-system-x86, busybox-static and cpio
#
# The guest has no network. It sees this machine's files, and what it writes is thrown away.
# So it is confined as Gradescope is. The tests that expect a limit of one second get $TEST_SECONDS,
# which is 5 here.
set -euo pipefail
cd "$(dirname "$0")/../.."

kernel=${1:-}
shift || true
(($#)) || set -- .venv/bin/pytest -q tests/sandbox/test_{confinement,honest_work}.py
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# What the guest runs. Other users must reach Python there, even if it is in root's home.
guest_script() {
    echo 'grep -q "^[^ ]* / overlay " /proc/mounts || exit 1  # so that no mode changes outside'
    for folder in "$(dirname "$(realpath .venv/bin/python)")" "$PWD"; do
        while [ "$folder" != / ]; do
            printf 'chmod o+x %q\n' "$folder"
            folder=$(dirname "$folder")
        done
    done
    printf '%q ' env -C "$PWD" HOME="$HOME" PATH="$PATH" TEST_SECONDS="${TEST_SECONDS:-5}" \
        AUTOGRADER_CONTAINER=gradescope "$@"
}
script=$(guest_script "$@")

in_runsc() {
    # Through pipes, since runsc writes to a file from its start, and changes the owner of each stream.
    true | "${RUNSC:-runsc}" --root="$work" --network=none do bash -c "$script" 2>&1 | cat
}

unpack_kernel() {
    if [ -z "${KERNEL:-}" ]; then
        local package
        package=$(apt-cache depends linux-image-amd64 | awk '/Depends:/ { print $2; exit }')
        (cd "$work" && apt-get download -qq -o APT::Sandbox::User=root "$package")
        KERNEL=$(echo "$work"/*.deb)
    fi
    dpkg-deb --fsys-tarfile "$KERNEL" | tar -x -C "$work/initramfs" --wildcards '*/vmlinuz-*' \
        '*/kernel/fs/' '*/kernel/net/9p/' '*/kernel/drivers/virtio/'
    mv "$work"/initramfs/boot/vmlinuz-* "$work/vmlinuz"
    find "$work"/initramfs/lib/modules/*/kernel/fs -mindepth 1 -maxdepth 1 \
        ! -name 9p ! -name netfs ! -name fscache ! -name overlayfs -exec rm -r {} +
}

in_qemu() {
    mkdir "$work/initramfs"
    unpack_kernel
    cp "$(command -v busybox)" "$work/initramfs"
    echo "$script" >"$work/initramfs/command"
    cat >"$work/initramfs/init" <<'INIT'
#!/busybox sh
/busybox mkdir -p /bin /proc /host /changes /new
/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
depmod && modprobe -a virtio_pci 9pnet_virtio 9p overlay
mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 host /host
mount -t tmpfs tmpfs /changes && mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work overlay /new
mount -t proc proc /new/proc
mount -t sysfs sysfs /new/sys
mount -t cgroup2 cgroup2 /new/sys/fs/cgroup
mount -t devtmpfs devtmpfs /new/dev && ln -s /proc/self/fd /new/dev/fd
mount -t tmpfs tmpfs /new/tmp
# As WSL2 has Windows's disk. It is this machine's files again.
mkdir -p /new/mnt/c && mount -t 9p -o ro,trans=virtio,msize=512000 drive /new/mnt/c
ip link set lo up
cp /busybox /command /new
exec switch_root /new /bin/bash -c 'uname -sr; bash /command; echo "exit $?"; /busybox poweroff -f'
INIT
    chmod +x "$work/initramfs/init"
    (cd "$work/initramfs" && find . | cpio --quiet -o -H newc) >"$work/initrd"

    # With -icount the guest's clock counts instructions, so emulation uses up no time limit.
    local share=local,path=/,security_model=none,readonly=on,multidevs=remap
    nice -n 15 qemu-system-x86_64 -accel tcg -icount shift=0 -cpu Nehalem -smp 1 -m 4G \
        -nodefaults -nic none -display none -serial stdio -no-reboot \
        -kernel "$work/vmlinuz" -initrd "$work/initrd" -append "console=ttyS0 quiet panic=-1" \
        -virtfs "$share,mount_tag=host" -virtfs "$share,mount_tag=drive" </dev/null |
        tee "$work/console"
    grep -q '^exit 0' "$work/console"
}

case $kernel in
runsc) in_runsc ;;
qemu) in_qemu ;;
*) sed -n '2,10s/^# \?//p' tests/sandbox/on_kernel.sh >&2 && exit 2 ;;
esac
