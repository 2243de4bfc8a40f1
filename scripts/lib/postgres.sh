# shellcheck shell=bash
# How does a script get a Postgres that leaves nothing behind?

# Prints the folder of the newest server's programs.
postgres_folder() {
    local initdb
    initdb=$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort --version-sort | tail -n 1) || true
    [[ -n $initdb ]] || initdb=$(command -v initdb) || return
    dirname "$initdb"
}

# Postgres refuses to run as root, and its own user may be unable to enter the current folder.
run_postgres() {
    local command=("$(postgres_folder)/$1" "${@:2}")
    ((EUID != 0)) || command=(setpriv --reuid=postgres --regid=postgres --init-groups "${command[@]}")
    (cd / && "${command[@]}")
}

# Sets SCRATCH, a folder that is removed on exit, and SCRATCH_DATABASE_URL, which connects as the superuser.
start_scratch_postgres() {
    # Not under TMPDIR: a socket's path must fit in about 100 bytes.
    SCRATCH=$(mktemp -d /tmp/vigie.XXXXXX)
    trap stop_scratch_postgres EXIT
    trap 'exit 129' HUP
    trap 'exit 130' INT
    trap 'exit 143' TERM
    ((EUID != 0)) || chown postgres "$SCRATCH"

    run_postgres initdb --pgdata="$SCRATCH/data" --username=postgres --auth=trust --encoding=UTF8 --locale=C.UTF-8 \
        --no-sync >/dev/null
    local settings="-c listen_addresses= -c port=5432 -c unix_socket_directories=$SCRATCH"
    settings+=" -c max_connections=300 -c fsync=off -c full_page_writes=off"
    if ! run_postgres pg_ctl start --silent --pgdata="$SCRATCH/data" --log="$SCRATCH/log" --options="$settings"; then
        cat "$SCRATCH/log" >&2
        die "The scratch Postgres did not start."
    fi
    # shellcheck disable=SC2034 # Read by the caller.
    SCRATCH_DATABASE_URL="postgres://postgres@localhost:5432/postgres?host=$SCRATCH"
}

stop_scratch_postgres() {
    if [[ -e $SCRATCH/data/postmaster.pid ]]; then
        run_postgres pg_ctl stop --silent --pgdata="$SCRATCH/data" --mode=immediate || true
    fi
    rm -rf "$SCRATCH"
}
