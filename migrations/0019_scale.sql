-- A group's row is wide. These indexes hold all that counting, ranking and paging read, so that only a page's rows are fetched.
drop index groups_by_rank;
create index groups_by_rank on groups (status, priority desc, last_seen desc, id) include (sensitivity, severity);
create index group_spans on groups (id) include (sensitivity, first_seen, last_seen);

-- The operator class lets a host's name find its longer forms, whatever the database's collation.
create index sightings_by_entity on sightings (kind, value text_pattern_ops, group_id) include (origin, alert_count);

drop function entity_groups;
-- The groups that name an entity, and that someone of this clearance may read.
create function entity_groups(wanted_kind entity_kind, wanted_value text, clearance sensitivity)
returns table (group_id bigint, origin origin, alerts numeric, first_seen timestamptz, last_seen timestamptz)
language sql stable as $$
    select group_id, origin, alerts, first_seen, last_seen
    from (select group_id, max(origin) as origin, sum(alert_count) as alerts from sightings
          where kind = wanted_kind and value = wanted_value group by group_id) as named
    join groups on id = group_id where sensitivity <= clearance
$$;

-- What a word of a search is looked for in, in lower case.
create table group_texts (
    group_id bigint primary key references groups on delete cascade,
    rule text not null,
    title_and_entities text not null
);

create function write_group_texts(ids bigint[]) returns void language sql as $$
    insert into group_texts
    select id, lower(rule),
           lower(concat_ws(E'\n', title, (select string_agg(distinct value, E'\n') from sightings where group_id = groups.id)))
    from groups where id = any (ids)
    on conflict (group_id) do update set title_and_entities = excluded.title_and_entities
    where group_texts.title_and_entities <> excluded.title_and_entities
$$;
select write_group_texts(array(select id from groups));

-- An alert's group already vouches for its source, and compressing a row of this size saves a twentieth of it.
alter table alerts drop constraint alerts_source_id_fkey, set (toast_tuple_target = 4080);
