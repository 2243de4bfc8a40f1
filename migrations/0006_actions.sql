create type action_status as enum ('proposed', 'rejected', 'approved', 'verified', 'undone', 'expired', 'lapsed');

create table actions (
    id bigint generated always as identity primary key,
    incident_id bigint not null references incidents,
    sensitivity sensitivity not null,
    containment jsonb not null,
    target text not null,
    provenance jsonb not null,
    reason text not null,
    status action_status not null default 'proposed',
    proposed_by bigint not null references users,
    proposed_at timestamptz not null default now(),
    valid_until timestamptz not null,
    decided_by bigint references users,
    decided_at timestamptz,
    approved_digest text,
    -- Why it was rejected or undone, or why an approval no longer stands.
    note text,
    expires_at timestamptz,
    constraint approver_is_not_proposer check (approved_digest is null or decided_by <> proposed_by),
    constraint effect_needs_approval
        check (status not in ('approved', 'verified') or (approved_digest is not null and decided_by is not null))
);
create index actions_by_incident on actions (incident_id);
create unique index target_is_proposed_once on actions (incident_id, target) where status in ('proposed', 'approved');

-- One row an action, so that undoing one leaves a block that another incident still needs.
create table blocklist_entries (
    action_id bigint primary key references actions,
    address inet not null,
    expires_at timestamptz not null
);
