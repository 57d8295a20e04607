# Sourced by the other scripts: puts an up-to-date .venv on PATH. Needs $root, and takes $extras
# and $pip_options.
venv="$root/.venv"
if [ ! -x "$venv/bin/pip" ]; then
    found=
    for python in python3 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            found=$python
            break
        fi
    done
    [ -n "$found" ] || { echo "error: iobie needs Python 3.11 or later on PATH" >&2; exit 2; }
    "$found" -m venv "$venv"
fi
stamp="$venv/installed${extras:+-$extras}"
if ! cmp -s "$root/setup.cfg" "$stamp"; then
    echo "Installing into $venv" >&2
    "$venv/bin/python" -m pip install --quiet ${pip_options:-} --editable "$root${extras:+[$extras]}" >&2
    cp "$root/setup.cfg" "$stamp"
fi
PATH="$venv/bin:$PATH"
