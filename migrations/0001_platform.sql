create type sensitivity as enum ('public', 'internal', 'confidential', 'restricted');
create type trust as enum ('untrusted', 'medium', 'high');
create type job_lane as enum ('containment', 'correlation', 'interactive', 'background');

create table jobs (
    id bigint generated always as identity primary key,
    job jsonb not null,
    lane job_lane not null,
    priority integer not null,
    run_at timestamptz not null,
    attempts integer not null default 0,
    last_error text,
    failed_at timestamptz
);
-- A job that has started may have read stale data, so only untouched ones absorb a repeat.
create unique index job_waits_once on jobs (job) where attempts = 0;
create index jobs_by_urgency on jobs (lane, priority desc, id) where failed_at is null;

-- Taking the next number locks the row until commit, so revisions follow commit order. A sequence would not.
create table revisions (
    name text primary key,
    revision bigint not null default 0
);
insert into revisions (name) values ('documents'), ('assets');

-- `entry` is the JSON that was hashed and signed, byte for byte. The generated columns only serve searches.
create table audit_log (
    seq bigint primary key check (seq > 0),
    entry text not null,
    hash bytea not null,
    signature bytea not null,
    action text not null generated always as (entry::jsonb ->> 'action') stored,
    subject text not null generated always as (entry::jsonb ->> 'subject') stored
);
create index audit_log_by_subject on audit_log (subject, seq);

create function refuse_change() returns trigger language plpgsql as $$
begin
    raise exception '% is append-only', tg_table_name;
end $$;

create trigger audit_log_is_append_only before update or delete or truncate on audit_log
    for each statement execute function refuse_change();
