update roles set permissions = permissions || '{read_governance}' where name in ('admin', 'auditor');

alter table connectors add ceiling sensitivity not null default 'restricted';

-- These hold nothing of their own, so their sensitivity has always been the most that they may be sent.
create function carries_messages(connector connectors) returns boolean language sql immutable as $$
    select connector.service in ('smtp', 'slack', 'teams')
$$;

create function connector_ceiling(connector connectors) returns sensitivity language sql immutable as $$
    select case when carries_messages(connector) then connector.sensitivity else connector.ceiling end
$$;

create table components (
    id bigint generated always as identity primary key,
    kind text not null check (kind in ('model', 'embedder', 'prompts', 'source', 'connector')),
    name text not null,
    source_id bigint unique references sources on delete cascade,
    connector_id bigint unique references connectors on delete cascade,
    -- The text of a prompt version.
    prompts text,
    -- Of a model, from its first use.
    fingerprint text,
    -- The other fingerprint that a replica found, and refused to load.
    changed_to text,
    -- Empty for the installing admin.
    business_owner text not null default '',
    security_owner text not null default '',
    data_owner text not null default '',
    operations_owner text not null default '',
    purpose text not null default '',
    risk text check (risk in ('low', 'medium', 'high')),
    assessment text not null default '',
    -- A source and a connector keep theirs in their own row.
    ceiling sensitivity,
    approved_by text,
    approved_at timestamptz,
    approved_up_to sensitivity,
    added_at timestamptz not null default now(),
    unique (kind, name),
    check ((kind = 'source') = (source_id is not null) and (kind = 'connector') = (connector_id is not null)),
    check ((kind = 'prompts') = (prompts is not null) and (kind in ('source', 'connector')) = (ceiling is null))
);

-- By trigger, so that no way of adding one can leave it out of the inventory.
create function enrol_source() returns trigger language plpgsql as $$
begin
    insert into components (kind, name, source_id) values ('source', new.name, new.id);
    return null;
end
$$;
create trigger enrol after insert on sources for each row execute function enrol_source();

create function enrol_connector() returns trigger language plpgsql as $$
begin
    insert into components (kind, name, connector_id) values ('connector', new.name, new.id);
    return null;
end
$$;
create trigger enrol after insert on connectors for each row execute function enrol_connector();

insert into components (kind, name, source_id, added_at) select 'source', name, id, created_at from sources order by id;
insert into components (kind, name, connector_id) select 'connector', name, id from connectors order by id;

-- A model or a prompt version, measured beside the one in use.
create table comparisons (
    id bigint generated always as identity primary key,
    component_id bigint not null references components,
    is_sample boolean not null,
    requested_by text not null,
    requested_at timestamptz not null default now(),
    outcome jsonb
);
create unique index one_comparison_at_a_time on comparisons ((true)) where outcome is null;

-- Of each kind, the latest that is not rolled back holds. With none, the flags and the built-in prompts do.
create table activations (
    id bigint generated always as identity primary key,
    component_id bigint not null references components,
    comparison_id bigint references comparisons,
    reason text not null,
    activated_by text not null,
    activated_at timestamptz not null default now(),
    rolled_back_by text,
    constraint activation_has_grounds check (comparison_id is not null or reason <> '')
);

create table ai_incidents (
    id bigint generated always as identity primary key,
    title text not null,
    category text not null,
    severity severity not null,
    sensitivity sensitivity not null,
    description text not null,
    component_id bigint references components on delete set null,
    -- Such as answers/12. They are no foreign keys, as the register outlives what retention removes.
    traces text[] not null,
    resolution text not null,
    reported_by text not null,
    reported_at timestamptz not null default now(),
    closed_at timestamptz,
    edition integer not null default 0
);

alter table runs add model_fingerprint text, add prompt_version text;
alter table readings add prompt_version text;
