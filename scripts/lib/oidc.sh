# shellcheck shell=bash
# How do the tests get a real OpenID Connect provider? It is npm's, on a Node.js of its own, as Debian's is too old.

OIDC_PROVIDER_VERSION=9.16.1
OIDC_PROVIDER=$CACHE/oidc-provider-$OIDC_PROVIDER_VERSION

can_have_oidc_provider() { [[ -e $OIDC_PROVIDER/complete ]] || has micromamba; }

# Exports VIGIE_TEST_OIDC_PROVIDER.
need_oidc_provider() {
    export VIGIE_TEST_OIDC_PROVIDER=$OIDC_PROVIDER
    [[ -e $OIDC_PROVIDER/complete ]] && return
    can_have_oidc_provider || die "Node.js is installed from conda-forge, which needs micromamba on PATH."
    say "Installing Node.js and oidc-provider $OIDC_PROVIDER_VERSION in $OIDC_PROVIDER"
    rm -rf "$OIDC_PROVIDER"
    micromamba create --yes --quiet --prefix "$OIDC_PROVIDER/node" --override-channels --channel conda-forge nodejs=22 >&2
    PATH=$OIDC_PROVIDER/node/bin:$PATH npm install --silent --ignore-scripts --no-audit --prefix "$OIDC_PROVIDER" \
        "oidc-provider@$OIDC_PROVIDER_VERSION" >&2
    touch "$OIDC_PROVIDER/complete"
}
