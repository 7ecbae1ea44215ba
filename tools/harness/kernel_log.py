# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Recognises the kernel's reports of its own faults."""

import re

FAULT = re.compile("|".join((
    r"\bWARNING:",
    r"\bBUG\b",
    r"\bOops\b",
    r"\bUBSAN:",
    r"\bODEBUG:",
    r"\bINFO: (task .* blocked|trying to register|rcu_\w+ .*stall)",
    r"Call Trace:",
    r"Kernel panic",
    r"kmemleak: .*(suspected memory leak|disabled)",
    r"unregister_netdevice: waiting for",
    r"invoked oom-killer",
)))


def first_fault(log: str) -> str | None:
    """Return the log from the first line that reports a fault, if one does."""
    match = FAULT.search(log)
    return log[log.rfind("\n", 0, match.start()) + 1:] if match else None
