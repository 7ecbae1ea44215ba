#!/busybox sh
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash
#
# A guest's first process: makes a writable root of the host's files.
set -e

# shellcheck source=/dev/null
. /settings
/busybox mkdir -p /bin /host /changes /new
/busybox --install -s /bin
export PATH=/bin

for module in /modules/*; do
	[ ! -e "$module" ] || insmod "$module"
done

options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o "$options,ro,cache=loose" host /host
mount -t tmpfs -o mode=755 changes /changes
mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work root /new
mount -t 9p -o "$options" shared "/new$SHARED"

cd /new
mkdir -p usr/lib/modules etc/modprobe.d
mount -o bind "/new$MODULES" usr/lib/modules
mount -t tmpfs none etc/modprobe.d
mount -t tmpfs -o mode=755 none run
mount -t proc none proc
mount -t sysfs none sys
mount -t debugfs none sys/kernel/debug
mount -t tracefs none sys/kernel/tracing
mount -t cgroup2 none sys/fs/cgroup
mount -t devtmpfs none dev
mkdir -p dev/pts dev/shm dev/net
# With no udev, nothing else makes the node whose opening loads tun.
[ -e dev/net/tun ] || mknod -m 666 dev/net/tun c 10 200
mount -t devpts none dev/pts
mount -t tmpfs none dev/shm
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
ip link set lo up
hostname localhost

exec switch_root /new /bin/bash "$CHECKOUT/tools/harness/agent.sh"
