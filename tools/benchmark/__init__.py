# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The benchmark behind tools/bench; Documentation/benchmarks.rst has the method."""
