-- What the replicas measured, added up for each five minutes.
create table measurements (
    slot timestamptz not null,
    measure text not null,
    label text not null,
    value bigint not null,
    primary key (slot, measure, label)
);

-- The last time that Vigie raised each alert about itself. The replica that moves `raised_at` is the one to raise it.
create table own_alerts (
    sign text not null,
    subject text not null,
    message text not null,
    raised_at timestamptz not null default now(),
    primary key (sign, subject)
);

create index answers_by_time_asked on answers (asked_at);
create index tool_calls_by_time_called on tool_calls (called_at);
create index groups_by_time_opened on groups (opened_at);
create index verdicts_by_time_decided on verdicts (decided_at);
create index audit_log_of_warnings on audit_log (seq)
    where action in ('user.sign_in_failed', 'access.denied', 'audit.check_failed');

create view audited_warnings as
    select seq, action, subject, (entry::jsonb ->> 'at')::timestamptz as at, entry::jsonb ->> 'actor' as actor,
           entry::jsonb -> 'details' as details
    from audit_log where action in ('user.sign_in_failed', 'access.denied', 'audit.check_failed');

-- Each judgement that can drift, as one of three classes. Those on Vigie's own alerts are left out, or an alert about
-- drift would be a cause of drift.
create view judgements as
    with watched as not materialized (
        select groups.* from groups join sources on sources.id = source_id where sources.name <> '@vigie'
    )
    select 'risk' as kind, case when risk < 0.2 then 'low' when risk < 0.5 then 'doubtful' else 'high' end as class,
           asked_at as at, 'public'::sensitivity as sensitivity
    from answers
    union all
    select 'suggestions', suggestion ->> 'verdict', opened_at, sensitivity from watched where suggestion is not null
    union all
    select 'verdicts', verdict::text, decided_at, sensitivity from watched join verdicts on group_id = id where not imported;
