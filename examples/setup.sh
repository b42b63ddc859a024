# shellcheck shell=bash
# The set-up that examples/run and tests/run share. They source it, set `rust_version` if the
# library's own is too old for them, and call `set_up`.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Fails unless cargo is at least `rust_version`, or by default the workspace's `rust-version`.
check_cargo() {
    local needed found
    needed=${rust_version:-$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")}
    local advice="Install Rust $needed or later with rustup (https://rustup.rs), or run: rustup update"
    found=$(cargo --version 2>/dev/null) || fail "error: no working cargo is on PATH." "$advice"
    read -r _ found _ <<<"$found"
    printf '%s\n' "$needed" "$found" | sort -C -V || fail "error: cargo $found is too old." "$advice"
}

install_missing_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "There is no apt here, so nothing is installed. You need what Debian calls: $*" >&2
        return
    fi

    local package missing=()
    for package; do
        if ! dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0

    local install="apt-get update && apt-get install -y --no-install-recommends ${missing[*]}"
    local as_root=()
    if ((EUID != 0)); then
        as_root=(sudo -n)
        local by_hand="sudo sh -c '$install'"
        command -v sudo >/dev/null || by_hand="su -c '$install'"
        sudo -n true 2>/dev/null ||
            fail "error: some packages are missing, and installing them takes root. Run this, then try again:" "  $by_hand"
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive sh -c "$install" >&2 || fail "error: this failed: $install"
}

install_npm_packages() {
    # npm writes this file last, so an interrupted install is repeated.
    local installed=$root/tests/node_modules/.package-lock.json
    [[ -f $installed && ! $root/tests/package-lock.json -nt $installed ]] && return
    command -v npm >/dev/null || fail "error: npm is not on PATH, and the published shaders come from it."
    npm ci --ignore-scripts --no-audit --no-fund --prefix "$root/tests" >&2
}

# Installs Mesa, the libraries for a window and the Debian packages named, and with --npm the packages of tests/package.json.
# Usage: set_up [--npm] [DEBIAN_PACKAGE..]
set_up() {
    local wants_npm=false
    if [[ ${1-} == --npm ]]; then
        wants_npm=true
        shift
    fi
    local mesa=(libegl1 libegl-mesa0 libgl1-mesa-dri libgles2)
    local window=(libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libwayland-client0 libwayland-egl1)
    local packages=("${mesa[@]}" "${window[@]}" libc6-dev "$@")
    command -v cc >/dev/null || packages+=(gcc)
    if $wants_npm && ! command -v npm >/dev/null; then
        packages+=(nodejs npm)
    fi

    check_cargo
    install_missing_packages "${packages[@]}"
    if $wants_npm; then
        install_npm_packages
    fi
}

# Makes sure that the Rust on PATH can build for these targets. If rustup cannot add them, it installs another Rust in
# FOLDER, and puts that first on PATH.
# Usage: set_up_targets FOLDER TARGET..
set_up_targets() {
    local folder=$1 target missing=()
    shift
    for target; do
        [[ -d $(rustc --print target-libdir --target "$target") ]] || missing+=("$target")
    done
    ((${#missing[@]})) || return 0
    if [[ ! -d $folder/lib/rustlib/$1 ]]; then
        rustup target add "${missing[@]}" && return
        command -v micromamba >/dev/null ||
            fail "error: Rust lacks the targets ${missing[*]}, and neither rustup nor micromamba could install them."
        # A standard library works only with its own compiler. `--no-deps` leaves out a second C compiler.
        echo "Installing a Rust with those targets from conda-forge, into $folder" >&2
        local version=1.93.1 libraries
        libraries=("$(rustc --print host-tuple)" "$@")
        libraries=("${libraries[@]/#/rust-std-}")
        micromamba create --quiet --yes --no-deps --prefix "$folder" --channel conda-forge \
            "rust=$version" "${libraries[@]/%/=$version}" >&2
    fi
    PATH=$folder/bin:$PATH
}
