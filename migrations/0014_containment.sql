alter type action_status add value 'troubled';
alter type action_status add value 'undoing';
alter type action_status add value 'failed';
alter type action_status add value 'done';

create type step_state as enum
    ('waiting', 'sent', 'in_force', 'done', 'failed', 'unknown', 'lifting', 'lift_sent', 'lift_unknown', 'lifted');

alter table user_sessions add reauthenticated_at timestamptz;

alter table actions
    add connector_id bigint references connectors,
    add measure text not null default 'block_address',
    -- Of a block. Other measures last until a person undoes them.
    add minutes integer,
    -- The machine that a block is for, or what a person or a SOAR is asked to do.
    add detail text not null default '',
    add assignee_id bigint references users,
    add extends bigint references actions,
    add self_approval_reason text,
    add undone_by text,
    -- Covers the action, the connector's settings and the policy's version. Each step holds the state that was shown.
    add approved_terms text,
    drop constraint approver_is_not_proposer,
    add constraint self_approval_has_reason
        check (approved_digest is null or decided_by <> proposed_by or self_approval_reason is not null);

-- One target of an action.
create table action_steps (
    action_id bigint not null references actions,
    position integer not null,
    kind entity_kind not null,
    -- The incident's entity, or the range around it.
    target text not null,
    provenance jsonb not null,
    state step_state not null default 'waiting',
    -- The target as the approver saw it, which undoing restores.
    before jsonb,
    -- Vigie made the change, and so Vigie's undo reverts it.
    changed boolean not null default false,
    -- Written before each call, so that after a crash the state is read before anything is sent again.
    sent_at timestamptz,
    -- The service said that it took the call.
    accepted boolean not null default false,
    attempts integer not null default 0,
    note text,
    -- How the target differs from what Vigie left.
    drift text,
    checked_at timestamptz,
    primary key (action_id, position)
);
create index action_steps_by_target on action_steps (target);

update actions set connector_id = (select id from connectors where name = 'blocklist'),
                   minutes = (containment ->> 'minutes')::integer;

insert into action_steps (action_id, position, kind, target, provenance, state, changed)
select id, 0, 'ip', target, provenance,
       case when status = 'verified' then 'in_force' when status in ('undone', 'expired') then 'lifted'
            else 'waiting' end::step_state,
       status = 'verified'
from actions;

alter table actions alter connector_id set not null, alter measure drop default, drop containment, drop provenance;
drop index target_is_proposed_once;
create unique index target_is_proposed_once on actions (incident_id, connector_id, measure, md5(target || detail))
    where status in ('proposed', 'approved');

alter table blocklist_entries
    drop constraint blocklist_entries_pkey,
    add is_domain boolean not null default false,
    alter address type text using host(address);
alter table blocklist_entries rename address to value;
alter table blocklist_entries add primary key (action_id, value);

-- One job now sees an action through its whole life.
delete from jobs where job ->> 'kind' in ('execute', 'expire');
insert into jobs (job, lane, priority, run_at)
select jsonb_build_object('kind', 'execute', 'action', id), 'containment', 0, now()
from actions where status in ('proposed', 'approved', 'verified');

alter table users
    add email text,
    -- The place in the order in which people are told, for those who are on call.
    add on_call integer;

create table notices (
    id bigint generated always as identity primary key,
    -- Names the occasion, so that each is told once.
    occasion text not null unique,
    topic text not null,
    -- May quote the incident.
    detail text not null,
    path text not null,
    sensitivity sensitivity not null,
    incident_id bigint references incidents,
    raised_at timestamptz not null default now(),
    -- How many times nobody acknowledged it in time.
    escalations integer not null default 0,
    acknowledged_by text,
    acknowledged_at timestamptz
);

create function notice_sensitivity(notice notices) returns sensitivity language sql stable as $$
    select greatest(notice.sensitivity, (select sensitivity from incidents where id = notice.incident_id))
$$;

create table notice_recipients (
    user_id bigint not null references users,
    notice_id bigint not null references notices,
    seen boolean not null default false,
    primary key (user_id, notice_id)
);

create table deliveries (
    id bigint generated always as identity primary key,
    notice_id bigint not null references notices,
    connector_id bigint not null references connectors on delete cascade,
    -- For an e-mail.
    user_id bigint references users,
    sent_at timestamptz
);

create table escalation (minutes integer not null check (minutes > 0));
insert into escalation values (15);
