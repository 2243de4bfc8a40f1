alter type job_lane add value 'suggestion';

-- An imported verdict was given in another tool, by nobody that Vigie knows.
alter table verdicts
    alter decided_by drop not null,
    add imported boolean not null generated always as (decided_by is null) stored;

-- Replicas learn from the verdicts again when this moves.
insert into revisions (name) values ('precedents');

-- Rules with a verdict that their open groups have yet to hear of.
create table judged_rules (
    source_id bigint not null,
    rule text not null
);

-- Kept apart from the suggestion, so that a new verdict reweighs a reading without asking the model again.
create table readings (
    group_id bigint primary key references groups,
    -- The one that was asked, whether or not it answered. Null when none would load.
    model text,
    consultation jsonb not null
);

create index closed_groups_by_key on groups (source_id, key_digest, last_seen) where status = 'closed';
create index closed_groups_by_time on groups (last_seen) where status = 'closed';
create index groups_by_place on groups ((anchor -> 0 ->> 'value'), last_seen);

create table indicator_lists (
    name text primary key,
    sensitivity sensitivity not null,
    imported_by text not null,
    imported_at timestamptz not null default now()
);

create table indicators (
    list text not null references indicator_lists on delete cascade,
    value text not null,
    description text not null,
    valid_until timestamptz,
    primary key (list, value)
);

-- After a label changes. A suggestion that drew on something now above its group keeps only its figures,
-- and replicas sort the verdicts by sensitivity again.
create procedure withdraw_reasons() language sql as $$
    update groups set suggestion = suggestion - '{reasons,would_change,precedents,related,sources,lists}'::text[]
    where id in (
        select id from groups as g
        where exists (select from sources where sensitivity > g.sensitivity and g.suggestion -> 'sources' ? name)
           or exists (select from indicator_lists where sensitivity > g.sensitivity and g.suggestion -> 'lists' ? name)
        order by id for no key update
    );
    update revisions set revision = revision + 1 where name = 'precedents';
$$;
