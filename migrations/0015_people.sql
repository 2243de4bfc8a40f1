alter table users
    -- Absent until a one-time link is used, and for those who sign in through the provider.
    alter password_hash drop not null,
    -- Sealed with the data directory's key.
    add totp_secret bytea,
    -- The time step of the last code accepted, so that none is accepted twice.
    add totp_step bigint not null default 0,
    add provider_issuer text,
    add provider_subject text,
    -- As of their last sign-in.
    add provider_groups text[] not null default '{}',
    add unique (provider_issuer, provider_subject),
    add check ((provider_issuer is null) = (provider_subject is null)),
    add check (provider_subject is null or password_hash is null);

create table recovery_codes (
    user_id bigint not null references users,
    hash bytea not null,
    primary key (user_id, hash)
);

-- An invitation or a reset.
create table password_links (
    user_id bigint primary key references users,
    hash bytea not null unique,
    issued_by bigint references users,
    expires_at timestamptz not null
);

alter table user_sessions
    add user_agent text not null default '',
    -- It opens nothing until the second factor is given.
    add awaits_code boolean not null default false,
    -- The sealed secret that this session was shown, until a first code proves that an app holds it.
    add totp_offer bytea;
create index open_sessions_by_user on user_sessions (user_id) where ended_at is null;

alter table tokens
    add id bigint generated always as identity unique,
    add name text not null default '',
    add scope text not null default 'full' check (scope in ('read', 'triage', 'full')),
    add expires_at timestamptz,
    add last_used_at timestamptz;

-- Who gave whom access, or more of it.
create table grants (
    id bigint generated always as identity primary key,
    -- Absent for everyone who signs in through the provider.
    user_id bigint references users,
    granted_by bigint not null references users,
    what text not null,
    -- Others have been told. Only what someone gave themselves needs it.
    disclosed boolean not null default false,
    at timestamptz not null default now()
);
create index grants_by_time on grants (at);

create table sign_in_provider (
    is_sole boolean primary key default true check (is_sole),
    enabled boolean not null,
    label text not null,
    issuer text not null,
    client_id text not null,
    client_secret bytea not null,
    scopes text not null,
    groups_claim text not null,
    authority text not null
);

create table provider_roles (
    group_name text not null,
    role text not null references roles,
    primary key (group_name, role)
);

create function can_sign_in(account users) returns boolean language sql stable as $$
    select not account.disabled
       and (account.password_hash is not null
            or exists (select from sign_in_provider where enabled and issuer = account.provider_issuer))
$$;

-- How often each actor was refused since the start of their current window.
create table denial_counts (
    actor text primary key,
    since timestamptz not null default now(),
    denials bigint not null default 1
);
