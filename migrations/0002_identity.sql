create table users (
    id bigint generated always as identity primary key,
    name text not null constraint user_name_is_unique unique,
    password_hash text not null,
    disabled boolean not null default false,
    created_at timestamptz not null default now()
);

create table roles (
    name text primary key,
    clearance sensitivity not null,
    permissions text[] not null
);

insert into roles (name, clearance, permissions) values
    ('analyst_l1', 'internal', '{read_alerts,triage,read_documents,read_inventory,propose_actions}'),
    ('analyst_l2', 'confidential', '{read_alerts,triage,read_documents,read_inventory,propose_actions,import_alerts,manage_incidents,submit_documents}'),
    ('incident_lead', 'restricted', '{read_alerts,triage,read_documents,read_inventory,propose_actions,import_alerts,manage_incidents,submit_documents,approve_actions}'),
    ('admin', 'restricted', '{manage_users,manage_sources,manage_system,import_alerts,read_documents,submit_documents,read_inventory}'),
    ('auditor', 'restricted', '{read_audit,read_inventory}');

create table user_roles (
    user_id bigint not null references users,
    role text not null constraint role_exists references roles,
    primary key (user_id, role)
);

-- Checked on every request, so that a session can be listed and ended.
create table user_sessions (
    id bigint generated always as identity primary key,
    user_id bigint not null references users,
    address inet not null,
    authenticated_at timestamptz not null default now(),
    last_seen_at timestamptz not null default now(),
    ended_at timestamptz
);

-- What the cookie points to, in the layout that tower-sessions' Postgres store expects.
create table cookie_sessions (
    id text primary key,
    data bytea not null,
    expiry_date timestamptz not null
);

create table sign_in_attempts (
    id bigint generated always as identity primary key,
    name_hash bytea not null,
    address inet not null,
    at timestamptz not null default now()
);
create index sign_in_attempts_by_name on sign_in_attempts (name_hash, at);
create index sign_in_attempts_by_address on sign_in_attempts (address, at);

create type source_kind as enum ('alerts', 'documents');

create table sources (
    id bigint generated always as identity primary key,
    name text not null constraint source_name_is_unique unique,
    kind source_kind not null,
    owner text not null,
    trust trust not null,
    sensitivity sensitivity not null,
    zone text not null default 'UTC',
    mapping jsonb,
    paused boolean not null default false,
    silent_after_hours integer not null default 24 check (silent_after_hours >= 0),
    last_seen_at timestamptz,
    created_at timestamptz not null default now()
);

create table tokens (
    hash bytea primary key,
    purpose text not null check (purpose in ('user', 'source', 'feed', 'setup')),
    user_id bigint references users,
    source_id bigint references sources,
    created_at timestamptz not null default now(),
    check ((purpose = 'user') = (user_id is not null) and (purpose = 'source') = (source_id is not null))
);
