# What the scripts share: finding Pythons, making environments and installing system packages. Source it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=$ROOT/.cache
export PIP_DISABLE_PIP_VERSION_CHECK=1 SE_AVOID_STATS=true

say() { printf '== %s\n' "$*" >&2; }
fail() { say "$*"; exit 2; }
has() { command -v "$1" >/dev/null 2>&1; }

# Prints "MINOR PATH" for each Python from 3.6 on that runs here, oldest first.
pythons() {
    local folder python
    {
        tr : '\n' <<<"$PATH" | grep -v /shims
        printf '%s\n' "${PYENV_ROOT:-$HOME/.pyenv}"/versions/*/bin "$CACHE"/conda/*/bin
    } | while read -r folder; do
        for python in "$folder"/python3 "$folder"/python3.[6-9] "$folder"/python3.[1-9][0-9]; do
            [ "$python" = "$folder/python3" ] || [ ! "$python" -ef "$folder/python3" ] || continue
            [ ! -x "$python" ] || "$python" -c \
                'import ensurepip, ssl, sys; sys.version_info >= (3, 6) and print(sys.version_info[1], sys.executable)' \
                2>/dev/null || true
        done
    done | sort -s -n -u -k1,1
}

# Looks once, for a script that will ask python_between several times: a look starts every Python on the machine.
find_pythons() { FOUND_PYTHONS=$(pythons); }

# Prints the newest Python whose minor version is from $1 to $2, or nothing.
python_between() {
    printf '%s\n' "${FOUND_PYTHONS:-$(pythons)}" |
        awk -v low="$1" -v high="$2" '$1 >= low && $1 <= high { sub(/^[0-9]+ /, ""); found = $0 } END { print found }'
}

# make_env FOLDER PYTHON: a virtual environment, unless a working one is there.
make_env() {
    "$1/bin/python" -c 'import pip' 2>/dev/null && return
    [ -n "$2" ] || fail "Python 3.6 or newer is needed, with its venv module (Debian: apt-get install python3-venv)."
    say "Making $1 with $2"
    "$2" -m venv --clear "$1"
    if "$2" -c 'import sys; sys.exit(sys.version_info >= (3, 7))'; then
        "$1/bin/python" -m pip install --quiet pip==21.3.1  # The pip of 3.6 cannot find today's wheels.
    fi
}

# install_reticle [EXTRAS]: installs this checkout into .venv, as a user would have it.
install_reticle() {
    make_env "$ROOT/.venv" "$(python_between 6 99)"
    say "Installing reticle into $ROOT/.venv"
    rm -rf "$ROOT/build"  # setuptools would ship modules that have since been deleted.
    "$ROOT/.venv/bin/python" -m pip install --quiet "$ROOT${1:+[$1]}"
}

# Installs Debian packages, saying so first. Fails where it cannot.
apt_install() {
    local as_root=()
    has apt-get || return 1
    if [ "$(id -u)" != 0 ]; then
        has sudo || return 1
        as_root=(sudo)
    fi
    say "Installing with apt-get: $*"
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# conda_install NAME PACKAGE...: conda-forge packages in a folder of their own. Fails where it cannot.
conda_install() {
    local name=$1
    shift
    has micromamba || return 1
    say "Installing from conda-forge into $CACHE/conda/$name: $*"
    micromamba create --quiet -y -p "$CACHE/conda/$name" -c conda-forge "$@" >/dev/null
}

has_chromium() {
    [ -n "${RETICLE_BROWSER_PATH:-}" ] ||
        { has chromedriver && { has chromium || has chromium-browser || has google-chrome; }; }
}

ensure_chromium() {
    has_chromium || apt_install chromium chromium-driver ||
        say "No Chromium with a driver is on PATH. Selenium Manager will look for one, and download it if need be."
}
