create type incident_status as enum ('open', 'closed', 'merged', 'dissolved');

create table incidents (
    id bigint generated always as identity primary key,
    title text not null,
    status incident_status not null default 'open',
    severity severity not null,
    sensitivity sensitivity not null,
    urgency double precision not null default 0,
    -- What the person who opened it said, which milder groups do not lower.
    least_severity severity not null default 'info',
    least_urgency double precision not null default 0,
    -- The source of every group that it ever had, as a title or an action may quote one that has left.
    source_ids bigint[] not null default '{}',
    reasons text[] not null default '{}',
    -- A person has worked on it: automation may add groups, but no longer removes, merges or renames.
    held boolean not null,
    opened_by text not null,
    opened_at timestamptz not null default now(),
    merged_into bigint references incidents,
    constraint merged_has_successor check ((status = 'merged') = (merged_into is not null))
);
create index incidents_by_rank on incidents (status, greatest(urgency, least_urgency) desc, id);
create index incidents_by_successor on incidents (merged_into);

-- An incident and all that were merged into it, whose entities and actions it shows as its own.
create function incident_family(root bigint) returns setof bigint language sql stable as $$
    with recursive family (id) as (
        select root union select incidents.id from incidents join family on merged_into = family.id
    )
    select id from family
$$;

-- A row with no incident is a group that a person detached, which automation leaves alone.
create table incident_groups (
    group_id bigint primary key references groups,
    incident_id bigint references incidents
);
create index incident_groups_by_incident on incident_groups (incident_id);

create table group_links (
    from_group bigint not null references groups,
    to_group bigint not null references groups,
    reason text not null,
    primary key (from_group, to_group)
);
create index group_links_by_target on group_links (to_group);

create table incident_edits (
    id bigint generated always as identity primary key,
    incident_id bigint not null references incidents,
    description text not null,
    change jsonb not null,
    made_by text not null,
    made_at timestamptz not null default now(),
    undone boolean not null default false
);
create index incident_edits_by_incident on incident_edits (incident_id);

-- An entity as a group's alerts name it, or as a person added it to an incident.
create table sightings (
    id bigint generated always as identity primary key,
    group_id bigint references groups,
    incident_id bigint references incidents,
    kind entity_kind not null,
    value text not null,
    origin origin not null,
    role entity_role not null,
    field text,
    alert_count bigint not null,
    check (num_nonnulls(group_id, incident_id) = 1),
    unique (group_id, kind, value, origin, role)
);
create unique index entity_is_added_once on sightings (incident_id, kind, value) where incident_id is not null;
create index sightings_by_value on sightings (value);

create table runs (
    id bigint generated always as identity primary key,
    incident_id bigint not null references incidents,
    requested_by bigint not null references users,
    sensitivity sensitivity not null,
    inputs bigint[] not null default '{}',
    alert_count bigint not null default 0,
    model text,
    sentences jsonb not null default '[]',
    left_out text[] not null default '{}',
    requested_at timestamptz not null default now(),
    finished_at timestamptz
);
create index runs_by_incident on runs (incident_id, id);
create unique index one_run_at_a_time on runs (incident_id) where finished_at is null;
