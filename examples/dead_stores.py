#!/usr/bin/env python3
"""A pass in another language, tested through the `command` target:

    outlive fuzz --target command --tool examples/dead_stores.py --programs 300

It reads SIL on standard input and writes SIL on standard output. It deletes a trivial store that a
later one in the same block overwrites, unless a line in between names the address. It forgets that
the same memory can be read through another address, or by a call, and outlive finds that.
"""

import re
import sys

STORE = re.compile(r"\s*store %\w+ to \[trivial\] (%\w+)")

lines = sys.stdin.read().splitlines()
unread = {}  # For each address, the line of the latest store that nothing has read.
dead = set()
for number, line in enumerate(lines):
    if store := STORE.match(line):
        if store[1] in unread:
            dead.add(unread[store[1]])
        unread[store[1]] = number
    elif line.startswith("bb"):
        unread.clear()
    else:
        for value in re.findall(r"%\w+", line):
            unread.pop(value, None)

print("\n".join(line for number, line in enumerate(lines) if number not in dead))
