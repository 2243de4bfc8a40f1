alter table users add column zone text not null default 'UTC';

update roles set permissions = permissions || '{write_suppressions}' where name in ('analyst_l2', 'incident_lead');
update roles set permissions = permissions || '{approve_suppressions}' where name = 'incident_lead';

create table deadlines (
    severity severity primary key,
    minutes integer not null check (minutes > 0)
);
insert into deadlines values ('critical', 15), ('high', 60), ('medium', 240), ('low', 1440), ('info', 10080);

create table saved_views (
    user_id bigint not null references users,
    name text not null,
    query text not null,
    primary key (user_id, name)
);

create table handover_notes (
    id bigint generated always as identity primary key,
    text text not null,
    sensitivity sensitivity not null,
    written_by text not null,
    written_at timestamptz not null default now()
);

create table suppressions (
    id bigint generated always as identity primary key,
    source_id bigint not null references sources,
    group_id bigint not null references groups,
    scope jsonb not null,
    reason text not null,
    days integer not null check (days > 0),
    proposed_by bigint not null references users,
    proposed_at timestamptz not null default now(),
    approved_by bigint references users,
    expires_at timestamptz,
    -- Who rejected it, or ended it early.
    ended_by bigint references users,
    constraint suppression_has_second_person check (approved_by <> proposed_by),
    constraint suppression_expires check ((approved_by is null) = (expires_at is null))
);
create index suppressions_in_force on suppressions (source_id, expires_at) where ended_by is null;

alter table groups
    -- Goes up with each change that someone about to act on the group should see first.
    add column version integer not null default 0,
    add column opened_at timestamptz not null default now(),
    add column triaged_at timestamptz,
    -- It holds what a verdict on the rest of its group did not cover.
    add column left_open boolean not null default false,
    add column suppressed_by bigint references suppressions,
    add constraint suppressed_is_closed check (suppressed_by is null or status = 'closed');
create index groups_by_suppression on groups (suppressed_by) where suppressed_by is not null;

alter table verdicts add column status_before group_status not null default 'open';

create function note_handling() returns trigger language plpgsql as $$
begin
    new.version := old.version + 1;
    new.triaged_at := case when new.status <> 'open' then coalesce(old.triaged_at, now()) end;
    return new;
end $$;

create trigger groups_note_handling before update of status, owner_id on groups for each row
    when (old.status <> new.status or old.owner_id is distinct from new.owner_id) execute function note_handling();

-- Whether a record's field holds `wanted`, by its path in JSON. In CEF, LEEF, plain logs and JSON that Postgres cannot
-- read, the value is what follows the last part of the name, up to the next field.
create function raw_field_holds(raw bytea, field text, wanted text) returns boolean language plpgsql immutable as $$
declare
    record jsonb;
    content text;
begin
    record := convert_from(raw, 'UTF8')::jsonb;
    return coalesce(strpos(lower(coalesce(record #>> string_to_array(field, '.'), record ->> field)), lower(wanted)) > 0, false);
exception when data_exception then
    content := substring(encode(raw, 'escape') from '(?i)\m' || regexp_replace(field, '^.*[^\w]', '') || '"?\s*[=:](.*)');
    content := regexp_replace(content, '(\s\w+=|",\s*").*', '');
    return coalesce(strpos(lower(content), lower(encode(convert_to(wanted, 'UTF8'), 'escape'))) > 0, false);
end $$;
