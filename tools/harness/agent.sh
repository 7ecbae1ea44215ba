#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Runs the host's commands in a guest. On the virtio port "agent":
#
#   host:  run ID          run $SHARED/.jobs/ID.sh, into ID.out and ID.err
#          signal PID SIG  signal a job's process group
#          dump            log the stacks of running and blocked tasks
#   guest: ready 0 0 | started ID PID | exited ID STATUS

# Each job gets a process group, and default signal dispositions.
set -m

run_job() {
	local files=$SHARED/.jobs/$1

	set -m
	(
		echo "started $1 $BASHPID" >&3
		exec bash -c "$(< "$files.sh")" 3>&- < /dev/null >> "$files.out" 2>> "$files.err"
	) &
	wait -f $!
	echo "exited $1 $?" >&3
}

export PATH=$GUEST_PATH HOME=/root
cd "$CHECKOUT" || exit
ulimit -l unlimited -n 65536
echo 8 > /proc/sys/kernel/printk
echo on > /proc/sys/kernel/printk_devkmsg

until name=$(grep -lsx agent /sys/class/virtio-ports/*/name); do
	sleep 0.05
done
port=${name%/name}
exec 3<> "/dev/${port##*/}" 2> /dev/null

echo "ready 0 0" >&3
while read -r request subject signal <&3; do
	case $request in
	run) run_job "$subject" & disown ;;
	signal) kill "-$signal" -- "-$subject" ;;
	dump) echo l > /proc/sysrq-trigger; echo w > /proc/sysrq-trigger ;;
	esac
done
