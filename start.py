"""Runs `earmark ARGS`, setting it up first when needed. It is the start.sh of Windows: `py start.py ARGS`.

A batch file would not do, since it cuts a system's options short at `&`.
"""

import signal
import subprocess
import sys

from scripts.set_up import PROGRAMS, set_up

set_up()
earmark = subprocess.Popen([PROGRAMS / "earmark", *sys.argv[1:]])
signal.signal(signal.SIGINT, signal.SIG_IGN)  # Earmark hears Ctrl-C itself, and is given time to tidy up.
sys.exit(earmark.wait())
