# shellcheck shell=bash
# How do the tests get a real CrowdSec and a real OpenLDAP?
#
# The packages are unpacked, never installed: installing starts both servers, and registers CrowdSec with its vendor.

SERVICES=$CACHE/services-$({ cat /etc/os-release 2>/dev/null || true; } | sha256sum | cut -c1-16)

can_have_services() { [[ -e $SERVICES/complete ]] || has apt-get; }

# Exports VIGIE_TEST_SERVICES.
need_services() {
    export VIGIE_TEST_SERVICES=$SERVICES
    [[ -e $SERVICES/complete ]] && return
    can_have_services || die "CrowdSec and OpenLDAP come from Debian's or Ubuntu's packages, which needs apt-get."
    need_packages openssl libsqlite3-0

    say "Unpacking CrowdSec and OpenLDAP in $SERVICES"
    rm -rf "$SERVICES"
    mkdir -p "$SERVICES/packages"
    if ! download_services; then
        # The package lists may be missing, or name versions that the mirror has dropped.
        as_root apt-get update -qq >&2 || say "Some package lists could not be updated"
        download_services || die "The packages of CrowdSec and OpenLDAP could not be downloaded."
    fi
    local package
    for package in "$SERVICES"/packages/*.deb; do
        dpkg -x "$package" "$SERVICES"
    done
    rm -r "$SERVICES/packages"
    touch "$SERVICES/complete"
}

download_services() (
    cd "$SERVICES/packages" || exit
    # These libraries have another name in each release.
    mapfile -t libraries < <(apt-cache depends slapd | grep -oP '^\s*Depends: \Klib(ldap|ltdl|sasl|wrap)\S*')
    apt-get download -qq crowdsec slapd "${libraries[@]}" >&2
)

can_probe() {
    ((EUID == 0)) && has bpftrace && [[ -d /sys/kernel/tracing/events ]] && return
    say "The test of the eBPF probe is skipped. It needs root, bpftrace, and tracefs at /sys/kernel/tracing."
    return 1
}
