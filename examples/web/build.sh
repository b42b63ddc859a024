# shellcheck shell=bash
# What examples/web/run and examples/web/test share.

# shellcheck source=examples/setup.sh
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../setup.sh"

web=$root/examples/web
built=$root/target/web
site=$built/site
wasm=wasm32-unknown-unknown

# Leaves a Rust that can build for the web first on PATH.
set_up_wasm() {
    [[ -d $(rustc --print target-libdir --target $wasm) ]] && return
    if [[ ! -d $built/rust/lib/rustlib/$wasm ]]; then
        rustup target add $wasm && return
        command -v micromamba >/dev/null ||
            fail "error: Rust's target $wasm is missing, and neither rustup nor micromamba could install it."
        # A standard library works only with its own compiler. `--no-deps` leaves out a second C compiler.
        echo "Installing a Rust with that target from conda-forge, into $built/rust" >&2
        local host version=1.93.1
        host=$(rustc --print host-tuple)
        micromamba create --quiet --yes --no-deps --prefix "$built/rust" --channel conda-forge \
            "rust=$version" "rust-std-$host=$version" "rust-std-$wasm=$version" >&2
    fi
    PATH=$built/rust/bin:$PATH
}

# Usage: build_site [CARGO_ARGS..]
build_site() {
    local cargo=(--locked --manifest-path "$web/Cargo.toml" --target-dir "$built")
    set_up_wasm
    cargo build "${cargo[@]}" --target $wasm "$@"
    cargo run "${cargo[@]}" --package bindings -- "$built/$wasm/debug/uniformly_web.wasm" "$site"
    cp "$web"/site/* "$site"
}
