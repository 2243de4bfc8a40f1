# shellcheck shell=bash
# How do the tests get a real OpenID Connect provider? It is npm's, on a Node.js of its own, as Debian's is too old.

OIDC_PROVIDER_VERSION=9.16.1
OIDC_PROVIDER=$CACHE/oidc-provider-$OIDC_PROVIDER_VERSION

# Exports VIGIE_TEST_OIDC_PROVIDER.
need_oidc_provider() {
    export VIGIE_TEST_OIDC_PROVIDER=$OIDC_PROVIDER
    [[ -e $OIDC_PROVIDER/complete ]] && return
    need_conda_package "$OIDC_PROVIDER/node" nodejs=22
    say "Installing oidc-provider $OIDC_PROVIDER_VERSION in $OIDC_PROVIDER"
    PATH=$OIDC_PROVIDER/node/bin:$PATH npm install --silent --ignore-scripts --no-audit --prefix "$OIDC_PROVIDER" \
        "oidc-provider@$OIDC_PROVIDER_VERSION" >&2
    touch "$OIDC_PROVIDER/complete"
}
