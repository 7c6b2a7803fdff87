# Sourced by the scripts beside it. Makes $root/.venv and keeps it in step with a requirements file.

find_python() {
    for candidate in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "Linkcard needs Python 3.11 or newer, and none is on the PATH." >&2
    return 1
}

install_requirements() {
    stamp="$root/.venv/$1.installed"
    cmp -s "$root/$1" "$stamp" && return
    echo "Installing $1 into .venv (needed once)..." >&2
    if [ ! -x "$root/.venv/bin/pip" ]; then
        python=$(find_python)
        "$python" -m venv "$root/.venv" >&2
    fi
    "$root/.venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --requirement "$root/$1" >&2 </dev/null
    cp "$root/$1" "$stamp"
}
