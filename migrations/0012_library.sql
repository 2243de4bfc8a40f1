create type document_category as enum ('runbook', 'ticket', 'report', 'note');

update roles set permissions = permissions || '{review_documents}' where name in ('analyst_l2', 'incident_lead', 'admin');

alter table sources
    add watched boolean not null default false,
    add revoked boolean not null default false;

create table document_versions (
    document_id bigint not null references documents,
    number integer not null,
    title text not null,
    -- Of the file as it was given.
    content_hash bytea not null,
    -- What the file holds out of its reader's sight. It is scanned and shown to reviewers, and never searched.
    hidden text not null default '',
    -- That it holds an injection.
    risk real not null default 0,
    quarantined boolean not null default false,
    added_by text not null,
    added_at timestamptz not null default now(),
    reviewed_by text,
    reviewed_at timestamptz,
    signature bytea,
    tampered boolean not null default false,
    primary key (document_id, number)
);

-- Only the operator could add highly trusted documents. The first start after this migration signs them.
insert into document_versions (document_id, number, title, content_hash, added_by, added_at, reviewed_by, reviewed_at)
select documents.id, 1, title, content_hash, added_by, added_at,
       case when trust = 'high' then '@operator' end, case when trust = 'high' then added_at end
from documents join sources on sources.id = source_id;

alter table documents
    add version integer not null default 1,
    add category document_category not null default 'runbook',
    add incident_id bigint references incidents,
    add removed_by text,
    drop title,
    drop content_hash,
    drop added_by,
    drop added_at,
    -- The text of documents added before there were versions, as it was given. Passages hold what is read.
    alter content drop not null;
create index documents_by_incident on documents (incident_id) where incident_id is not null;

-- Those of earlier versions stay, so that a citation still opens what it cited.
alter table passages add version integer not null default 1;

create table embeddings (
    passage_id bigint primary key references passages on delete cascade,
    model text not null,
    vector bytea not null
);

create table unread_files (
    source_id bigint not null references sources,
    path text not null,
    reason text not null,
    primary key (source_id, path)
);

-- Each document's latest version, with the labels that it has now. A source's trust is the most that it can have.
create view shelved_documents as
select documents.id, source_id, sources.name as source, path, category, incident_id, version, documents.revision,
       versions.title, content_hash, risk, quarantined, tampered, added_by, added_at, reviewed_by, reviewed_at,
       removed or revoked as removed, sources.trust as source_trust,
       greatest(sources.sensitivity, incidents.sensitivity) as sensitivity,
       least(sources.trust, case when tampered then 'untrusted' when reviewed_by is not null then 'high'
                                 when risk >= 0.5 then 'untrusted' else 'medium' end::trust) as trust
from documents join sources on sources.id = source_id
join document_versions as versions on (document_id, number) = (documents.id, version)
left join incidents on incidents.id = incident_id;

create or replace function documents_sensitivity(ids bigint[]) returns sensitivity language sql stable as $$
    select coalesce(max(sensitivity), 'public') from shelved_documents where id = any (ids)
$$;

create function refile_report() returns trigger language plpgsql as $$
begin
    if exists (select from documents where incident_id = new.id) then
        with next as (update revisions set revision = revision + 1 where name = 'documents' returning revision)
        update documents set revision = next.revision from next where incident_id = new.id;
    end if;
    return null;
end $$;

create trigger report_follows_its_incident after update of sensitivity on incidents for each row
    when (old.sensitivity <> new.sensitivity) execute function refile_report();

alter type job_lane add value 'library';
alter type job_lane add value 'chat';
alter type job_lane add value 'notification';
alter type job_lane add value 'trial';

-- Whose work it is: a source's or a user's. Within a lane, shares take turns.
alter table jobs add share bigint not null default 0;
drop index jobs_by_urgency;
create index jobs_by_turn on jobs (lane, share, priority desc, id) where failed_at is null;

insert into jobs (job, lane, priority, run_at)
select jsonb_build_object('kind', 'file_report', 'incident', id), 'background', 0, now() from incidents where status = 'closed';
