# shellcheck shell=bash
# How does a script get a program that Debian does not package?

# shellcheck disable=SC2016 # The backticks are for the reader.
CONDA_ADVICE='installed from conda-forge, which needs `micromamba` on PATH: see https://mamba.readthedocs.io'

# need_conda_package FOLDER SPECIFICATION
need_conda_package() {
    [[ -e $1/complete ]] && return
    has micromamba || die "$2 is $CONDA_ADVICE"
    say "Installing $2 in $1"
    rm -rf "$1"
    (umask 022 && micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" >&2)
    touch "$1/complete"
}

# Exports VIGIE_TEST_LLAMA_SERVER. The test starts it.
need_llama_server() {
    need_conda_package "$CACHE/llama.cpp-9222" 'llama.cpp=9222=cpu*'
    export VIGIE_TEST_LLAMA_SERVER=$CACHE/llama.cpp-9222/bin/llama-server
}

# Sets CARGO_DENY.
# shellcheck disable=SC2034 # The caller reads it.
need_cargo_deny() {
    CARGO_DENY=$(command -v cargo-deny) && return
    need_conda_package "$CACHE/cargo-deny-0.19" cargo-deny=0.19
    CARGO_DENY=$CACHE/cargo-deny-0.19/bin/cargo-deny
}
