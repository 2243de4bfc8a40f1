update roles set permissions = permissions || '{use_copilot}' where name in ('analyst_l1', 'analyst_l2', 'incident_lead');
update roles set permissions = permissions || '{delegate_on_critical}' where name = 'incident_lead';
update roles set permissions = permissions || '{stop_automation}' where name in ('incident_lead', 'admin');

-- With no row, the shipped policy holds, as version 0.
create table policies (
    version integer primary key,
    text text not null,
    saved_by text not null,
    saved_at timestamptz not null default now()
);

create table stops (
    scope text primary key,
    reason text not null,
    stopped_by text not null,
    stopped_at timestamptz not null default now()
);

create table connectors (
    id bigint generated always as identity primary key,
    name text not null constraint connector_name_is_unique unique,
    service text not null,
    settings jsonb not null default '{}',
    sealed_secret bytea,
    -- Of what it holds, and the most that a message sent through it may have.
    sensitivity sensitivity not null default 'internal',
    enabled boolean not null default false,
    -- Goes up with each change of the above, which voids the approvals given before it.
    revision integer not null default 1,
    tested_at timestamptz,
    test_failure text
);
insert into connectors (name, service, enabled) values ('blocklist', 'blocklist', true), ('manual', 'manual', true);

-- What each user has spent of each quota and budget, over the last hour.
create table spending (
    user_id bigint not null references users,
    meter text not null,
    amount bigint not null,
    at timestamptz not null default now()
);
create index spending_by_meter on spending (user_id, meter, at);

create table conversations (
    id bigint generated always as identity primary key,
    user_id bigint not null references users,
    group_id bigint references groups,
    incident_id bigint references incidents,
    -- That its questions are an attack, added up.
    risk real not null default 0,
    check (num_nonnulls(group_id, incident_id) <= 1)
);
create index conversations_by_user on conversations (user_id, id);

create table answers (
    id bigint generated always as identity primary key,
    conversation_id bigint not null references conversations,
    session_id bigint references user_sessions,
    -- The question, masked, and all that was answered, encrypted with the key for credentials.
    sealed bytea not null,
    -- Goes up each time that there is more to show.
    edition integer not null default 0,
    sensitivity sensitivity not null,
    source_ids bigint[] not null default '{}',
    document_ids bigint[] not null default '{}',
    risk real not null,
    autonomy text not null,
    tokens integer not null default 0,
    asked_at timestamptz not null default now(),
    finished_at timestamptz,
    -- Its asker says that it should not have been refused or limited.
    disputed boolean not null default false
);
create index answers_by_conversation on answers (conversation_id, id);
create index answers_by_document on answers using gin (document_ids);
create index answers_in_progress on answers (conversation_id) where finished_at is null;

-- Read live, so that an answer is hidden as soon as something that it drew on is.
create function answer_sensitivity(answer answers) returns sensitivity language sql stable as $$
    select greatest(answer.sensitivity, documents_sensitivity(answer.document_ids),
                    (select max(sensitivity) from sources where id = any (answer.source_ids)))
$$;

create table tool_calls (
    id bigint generated always as identity primary key,
    user_id bigint not null references users,
    -- The answer that the copilot was working on, if it made the call.
    answer_id bigint references answers,
    tool text not null,
    sealed_arguments bytea not null,
    ruling text not null check (ruling in ('allow', 'confirm', 'deny')),
    reason text not null,
    called_at timestamptz not null default now(),
    -- When the person confirmed it, which they can do once.
    confirmed_at timestamptz
);
create index tool_calls_by_answer on tool_calls (answer_id);

create table trials (
    id bigint generated always as identity primary key,
    requested_by text not null,
    requested_at timestamptz not null default now(),
    finished_at timestamptz,
    report jsonb,
    failure text
);
create unique index one_trial_at_a_time on trials ((true)) where finished_at is null;

-- Zero turns the schedule off.
create table trial_schedule (every_days integer not null check (every_days >= 0));
insert into trial_schedule values (0);
