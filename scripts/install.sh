# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, says so, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
servers=(etcd-server memcached nginx nutcracker prometheus-node-exporter)

# With those that another package provides.
installed_packages() {
    dpkg-query -Wf '${db:Status-Status} ${Package},${Provides}\n' | sed -n 's/^installed //p' |
        tr , '\n' | awk '{ print $1 }' | sort -u
}

# Install the packages named in the given files of scripts/packages/ (patterns allowed).
install_packages() {
    local pattern package wanted=() missing=() as_root=()
    for pattern in "$@"; do
        # shellcheck disable=SC2086 # the pattern is meant to expand
        mapfile -t -O "${#wanted[@]}" wanted < <(grep -shv '^\(#\|$\)' "$root"/scripts/packages/$pattern.txt)
    done
    if ! command -v dpkg-query >/dev/null; then
        echo "Not Debian or Ubuntu, so assuming that you have: ${wanted[*]}" >&2
        return
    fi
    mapfile -t missing < <(comm -23 <(printf '%s\n' "${wanted[@]}" | sort -u) <(installed_packages))
    if ((${#missing[@]} == 0)); then
        return
    fi
    echo "Installing missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    {
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}"
    } </dev/null >/dev/null
    # Debian starts the servers it installs, some on every address. The tests start their own.
    for package in "${missing[@]}"; do
        if [[ -d /run/systemd/system && " ${servers[*]} " == *" $package "* ]]; then
            echo "Turning off the new system service ${package%-server}" >&2
            "${as_root[@]}" systemctl disable --now --quiet "${package%-server}" || true
        fi
    done
}

install_node_modules() {
    command -v npm >/dev/null || install_packages node
    if [[ $root/package-lock.json -nt $root/node_modules/.package-lock.json ]]; then
        echo "Installing the JavaScript tools with npm" >&2
        (cd "$root" && npm ci --no-audit --no-fund) </dev/null >&2
    fi
}

# configure DIR [CMAKE OPTION...]: quiet unless it fails.
configure() {
    local folder=$1 generator=(-G Ninja) log
    shift
    [[ ! -e $folder/CMakeCache.txt ]] || generator=()
    log=$(cmake -S "$root" -B "$folder" "${generator[@]}" "$@" 2>&1) || {
        echo "$log" >&2
        return 1
    }
}
