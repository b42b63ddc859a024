# shellcheck shell=bash
# The build of the site, which examples/web/run and examples/web/test both source.

# shellcheck source=examples/setup.sh
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../setup.sh"

web=$root/examples/web
built=$root/target/web
site=$built/site
wasm=wasm32-unknown-unknown

# Usage: build_site [CARGO_ARGS..]
build_site() {
    local cargo=(--locked --manifest-path "$web/Cargo.toml" --target-dir "$built")
    set_up_targets "$built/rust" $wasm
    cargo build "${cargo[@]}" --target $wasm "$@"
    cargo run "${cargo[@]}" --package bindings -- "$built/$wasm/debug/uniformly_web.wasm" "$site"
    cp "$web"/site/* "$site"
}
