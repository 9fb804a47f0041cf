#!/usr/bin/env bash
# Runs set_up.py on the first Python that is there. The argument names the extras to install.
scripts=$(dirname "${BASH_SOURCE[0]}")
for python in "$scripts/../.venv/bin/python" "${PYTHON:-python3}" python3.{14..11} python; do
  ! command -v "$python" >/dev/null || exec "$python" "$scripts/set_up.py" "$@"
done
echo "Earmark needs Python. Install it, or name it in PYTHON." >&2
exit 2
