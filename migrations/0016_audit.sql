-- For searches. `at` is UTC to the second, which sorts as text; a generated column cannot parse a time.
alter table audit_log
    add actor text not null generated always as (entry::jsonb ->> 'actor') stored,
    add at text collate "C" not null generated always as (left(entry::jsonb ->> 'at', 19)) stored;
create index audit_log_by_actor on audit_log (actor, seq);
create index audit_log_by_time on audit_log (at);

-- The only deletion allowed is of the chain's whole start, up to where its newest entry says.
create function refuse_unrecorded_deletion() returns trigger language plpgsql as $$
declare
    through bigint := (select (entry::jsonb #>> '{details,through}')::bigint
                       from (select * from audit_log order by seq desc limit 1) as tip where action = 'audit.pruned');
begin
    if through is null or exists (select from removed where seq > through) or exists (select from audit_log where seq <= through) then
        raise exception '% is append-only', tg_table_name;
    end if;
    return null;
end $$;

drop trigger audit_log_is_append_only on audit_log;
create trigger audit_log_is_append_only before update or truncate on audit_log
    for each statement execute function refuse_change();
create trigger audit_log_loses_only_its_start after delete on audit_log referencing old table as removed
    for each statement execute function refuse_unrecorded_deletion();

-- Moved by each checkpoint, whose commit then waits for the entries before it to reach the disk.
insert into revisions (name) values ('checkpoints');

-- The last entry that each SIEM has accepted.
create table audit_cursors (
    connector_id bigint primary key references connectors on delete cascade,
    seq bigint not null default 0,
    hash text not null default '',
    at text collate "C" not null default '',
    tried_at timestamptz not null default now(),
    failure text
);

-- A call that waits for its confirmation keeps its arguments whole, until it can no longer run.
alter table tool_calls add is_whole boolean not null default false;
update tool_calls set is_whole = true where ruling = 'confirm';
create index whole_tool_calls on tool_calls (called_at) where is_whole;

-- The groups of an incident whose alerts name a target, or an address in its range.
create function groups_naming(incident bigint, wanted_kind entity_kind, target text) returns bigint[] language sql stable as $$
    select array(
        select distinct group_id from sightings join incident_groups using (group_id)
        where incident_groups.incident_id = incident_root(incident) and kind = wanted_kind
          and (value = target or (case when kind = 'ip' then value end)::inet <<= (case when wanted_kind = 'ip' then target end)::inet)
        order by 1)
$$;

-- As they stood at the proposal, so that splitting the incident later does not change what the action rested on.
alter table action_steps add group_ids bigint[] not null default '{}';
update action_steps set group_ids = groups_naming(incident_id, kind, action_steps.target) from actions where actions.id = action_id;

create function note_evidence() returns trigger language plpgsql as $$
begin
    new.group_ids := groups_naming((select incident_id from actions where id = new.action_id), new.kind, new.target);
    return new;
end $$;

create trigger step_notes_its_evidence before insert on action_steps for each row execute function note_evidence();

-- In days. Null keeps for ever.
create table retention (
    alerts integer check (alerts > 0),
    conversations integer check (conversations > 0),
    audit integer check (audit > 0),
    -- Of the audit log's period, so that nobody can have Vigie shorten the log by editing this row.
    signature bytea
);
insert into retention default values;

-- Those that are open or have an action that has not ended, with all that were merged into them.
create view incidents_in_hand as
select incident_family(incident_root(id)) as id from incidents
where status = 'open'
   or id in (select incident_id from actions where status in ('proposed', 'approved', 'verified', 'troubled', 'undoing'));

create view groups_in_hand as
select group_id as id from incident_groups where incident_id in (select id from incidents_in_hand)
union
select unnest(group_ids) from action_steps join actions on actions.id = action_id
where incident_id in (select id from incidents_in_hand);

-- A suppression rule shows the group that it was drawn from, which therefore stays for as long as the rule matters.
create function expired_groups(cutoff timestamptz) returns setof bigint language sql stable as $$
    select id from groups
    where status = 'closed' and not exists (select from groups_in_hand where id = groups.id)
      and not exists (select from verdicts where group_id = groups.id and decided_at >= cutoff)
      and not exists (select from alerts where group_id = groups.id and received_at >= cutoff)
      and not exists (
          select from suppressions where group_id = groups.id
            and (ended_by is null and (expires_at is null or expires_at >= cutoff)
                 or exists (select from groups as other where suppressed_by = suppressions.id and other.id <> groups.id)))
$$;

create function expired_conversations(cutoff timestamptz) returns setof bigint language sql stable as $$
    select id from conversations
    where not exists (select from answers where conversation_id = conversations.id and (finished_at is null or asked_at >= cutoff))
      and not exists (select from incidents_in_hand where id = conversations.incident_id)
      and not exists (select from groups_in_hand where id = conversations.group_id)
$$;
