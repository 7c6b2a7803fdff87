# Sourced by scripts/test. Installs the programs that the tests start, where they are missing.

PATH="$PATH:/usr/sbin:/sbin:$root/.tools/bin"
for folder in /usr/lib/postgresql/*/bin; do PATH="$folder:$PATH"; done
export PATH

SEAWEEDFS=seaweedfs=4.09 # 4.18 takes no writes for 15 s after each start.

from_debian() {
    command -v apt-get >/dev/null || return 1
    as_root=
    [ "$(id -u)" -eq 0 ] || as_root=sudo
    [ -n "${lists_updated:-}" ] || $as_root apt-get update -qq || return 1
    lists_updated=yes
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "$1" >&2 || return 1
    for folder in /usr/lib/postgresql/*/bin; do PATH="$folder:$PATH"; done
}

from_conda_forge() {
    command -v micromamba >/dev/null || return 1
    verb=install
    [ -d "$root/.tools/conda-meta" ] || verb=create
    micromamba "$verb" --quiet --yes --prefix "$root/.tools" --channel conda-forge "$1" >&2
}

# need PROGRAM DEBIAN_PACKAGE CONDA_PACKAGE, with - where there is no such package.
need() {
    command -v "$1" >/dev/null && return
    echo "Installing $1..." >&2
    if [ "$2" != - ] && from_debian "$2"; then return; fi
    if [ "$3" != - ] && from_conda_forge "$3"; then return; fi
    echo "The tests need $1. Install it (Debian: $2, conda-forge with micromamba: $3)." >&2
    return 1
}

# Other services' own clients, which the drop-in routes are tested with.
install_clients() {
    clients="$root/tests/clients"
    cmp -s "$clients/package-lock.json" "$clients/node_modules/.installed" && return
    npm ci --prefix "$clients" --silent --ignore-scripts --no-audit --no-fund >&2
    cp "$clients/package-lock.json" "$clients/node_modules/.installed"
}

install_programs() {
    need initdb postgresql postgresql
    need redis-server redis-server redis-server
    need chromium chromium -
    [ -f /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf ] || from_debian fonts-dejavu-core || true
    need squid squid -
    need ip iproute2 -
    need wget wget wget
    need weed - "$SEAWEEDFS"
    need docker-compose - docker-compose
    need node nodejs nodejs
    need npm npm nodejs
    install_clients
}
