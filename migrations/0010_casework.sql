create type incident_phase as enum ('new', 'investigating', 'contained', 'recovering');
create type summary_reader as enum ('analyst', 'handover', 'executive');

update roles set permissions = permissions || '{export_alerts}' where name = 'incident_lead';

alter table incidents
    add phase incident_phase not null default 'new',
    add owner_id bigint references users,
    -- The gravest of its groups when a person set the severity. Their choice stands until a graver group joins.
    add reviewed_severity severity,
    add revision integer not null default 1;

-- Urgency is below 100, so a fifth of it orders incidents within the band that a person chose.
alter table incidents add rank double precision not null generated always as (
    case when reviewed_severity is null then greatest(urgency, least_urgency)
         when reviewed_severity > least_severity then least_urgency + urgency / 5
         else greatest(urgency, least_urgency + urgency / 5) end
) stored;
drop index incidents_by_rank;
create index incidents_by_rank on incidents (status, rank desc, id);

create function next_revision() returns trigger language plpgsql as $$
begin
    new.revision := old.revision + 1;
    return new;
end $$;

-- Also when linking makes the change, or a form drawn before it would put the old severity back.
create trigger incident_is_revised before update on incidents for each row
    when ((old.title, old.phase, old.severity, old.owner_id) is distinct from (new.title, new.phase, new.severity, new.owner_id))
    execute function next_revision();

-- The incident that this one now lives on in: itself, unless it was merged.
create function incident_root(member bigint) returns bigint language sql stable as $$
    with recursive line as (
        select id, merged_into from incidents where id = member
        union select incidents.id, incidents.merged_into from incidents join line on incidents.id = line.merged_into
    )
    select id from line where merged_into is null
$$;

-- Read live, so that what quotes a document is hidden as soon as the document is.
create function documents_sensitivity(ids bigint[]) returns sensitivity language sql stable as $$
    select coalesce(max(sensitivity), 'public') from documents join sources on sources.id = source_id
    where documents.id = any (ids)
$$;

-- The groups within a clearance that name an entity.
create function entity_groups(wanted_kind entity_kind, wanted_value text, clearance sensitivity)
returns table (group_id bigint, role entity_role, origin origin, alerts bigint) language sql stable as $$
    select group_id, min(role), max(origin), sum(sightings.alert_count)::bigint
    from sightings join groups on groups.id = group_id
    where kind = wanted_kind and value = wanted_value and sensitivity <= clearance group by group_id
$$;

create table notes (
    id bigint generated always as identity primary key,
    incident_id bigint not null references incidents,
    text text not null,
    written_by bigint not null references users,
    written_at timestamptz not null default now()
);
create index notes_by_incident on notes (incident_id);

create table evidence_files (
    id bigint generated always as identity primary key,
    incident_id bigint not null references incidents,
    name text not null,
    sha256 text not null,
    content bytea not null,
    added_by bigint not null references users,
    added_at timestamptz not null default now(),
    constraint file_is_attached_once unique (incident_id, sha256)
);

create table tasks (
    id bigint generated always as identity primary key,
    incident_id bigint not null references incidents,
    title text not null,
    -- The runbook that the title quotes.
    document_id bigint references documents,
    assignee_id bigint references users,
    due_at timestamptz,
    created_by bigint not null references users,
    created_at timestamptz not null default now(),
    done_by bigint references users,
    done_at timestamptz,
    revision integer not null default 1,
    constraint done_by_someone check ((done_by is null) = (done_at is null)),
    constraint step_is_adopted_once unique (incident_id, document_id, title)
);
create index tasks_to_do on tasks (due_at) where done_at is null;
create trigger task_is_revised before update on tasks for each row execute function next_revision();

-- Each run is one version of one reader's summary. A person's edit is a run with text of its own.
alter table runs
    add reader summary_reader not null default 'analyst',
    add overview jsonb not null default '[]',
    add document_ids bigint[] not null default '{}',
    add edited_text text;
drop index one_run_at_a_time;
create unique index one_run_at_a_time on runs (incident_id, reader) where finished_at is null;
