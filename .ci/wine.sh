# Sourced by the checks that use Wine. Installs Wine and Windows' Python, and moves to a scratch folder that holds a
# clone of the checkout and its wheel. If something cannot be had, the check ends with SKIPPED.
unset CXX
checkout=$(cd "$(dirname "$0")/.." && pwd)
python="$checkout/.venv/windows"
scratch=$(mktemp -d)
trap 'wineserver --kill 2>/dev/null || true; rm -rf "$scratch"' EXIT
export WINEPREFIX="$checkout/.venv/wine" WINEDEBUG=-all PIP_DISABLE_PIP_VERSION_CHECK=1
# After a crash, Wine's debugger would wait for a click.
export WINEDLLOVERRIDES="winedbg.exe=d"
cd "$scratch"

# need REASON COMMAND...: for what a check needs, never for what it checks.
need() {
    "${@:2}" </dev/null >needed.log 2>&1 && return
    echo "SKIPPED: $(basename "$0"), because $1."
    tail -n 3 needed.log
    exit 0
}

install_debian() {
    dpkg --status "$@" && return
    local apt=($([ "$(id -u)" = 0 ] || echo sudo --non-interactive) timeout 600 apt-get --yes --quiet=2)
    "${apt[@]}" update && "${apt[@]}" install --no-install-recommends "$@"
}

# install_conda FOLDER PACKAGE...
install_conda() {
    [ -e "$1/installed" ] && return
    rm -rf "$1"
    timeout 600 micromamba create --yes --quiet --prefix "$1" --platform win-64 --channel conda-forge "${@:2}" && touch "$1/installed"
}

# install_wheels FOLDER REQUIREMENT...
install_wheels() {
    timeout 600 "$checkout/.venv/bin/python" -m pip install --quiet --target "$1" --platform win_amd64 \
        --python-version 3.11 --only-binary=:all: --no-compile "${@:2}"
}

# Wine needs a closed input, and a pipe for its output.
piped() { env -u DOTNET_ROOT timeout 1200 "$@" </dev/null 2>&1 | tr -d '\r'; }

# Runs a module of the folder `packages` in Windows' Python.
windows() {
    WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase=n,b" WINEPATH="Z:$python;Z:$python/Library/bin;Z:$scratch/packages/nvidia/cu13/bin/x86_64" \
        PYTHONPATH="Z:$scratch/packages" CS2CU_CACHE_DIR="Z:$scratch/cache" piped wine "$python/python.exe" -m "$@"
}

command -v wine >/dev/null || need "Wine cannot be installed" install_debian wine wine64
[ -e "$WINEPREFIX/system.reg" ] || need "Wine does not start" piped wine winecfg -v win10
# Python 3.12 crashes Wine 8.
need "Windows' Python cannot be downloaded" install_conda "$python" python=3.11

git clone --quiet "$checkout" clone
"$checkout/.venv/bin/python" -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir wheels ./clone
rm -r clone/translator
wheel=$(echo wheels/*.whl)
