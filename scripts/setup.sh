#!/usr/bin/env bash
# Makes .venv and installs Earmark into it with the extras named, unless that is already done.
set -euo pipefail
exec >&2
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
extras=${1:-}
stamp=$venv/installed-${extras:-core}
wanted="$root $(cksum <"$root/pyproject.toml")"
[ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || exit 0

if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
  for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python ""; do
    [ -n "$python" ] || { echo "Earmark needs Python 3.11 or newer. Install it, or name it in PYTHON."; exit 2; }
    ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || break
  done
  "$python" -m venv "$venv"
fi
echo "Setting up $venv. This happens once, and takes a minute or two."
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root${extras:+[$extras]}"
echo "$wanted" | tee "$venv/installed-core" >"$stamp"
