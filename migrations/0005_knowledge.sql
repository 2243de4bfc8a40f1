create table documents (
    id bigint generated always as identity primary key,
    source_id bigint not null references sources,
    path text not null,
    title text not null,
    content text not null,
    content_hash bytea not null,
    revision bigint not null,
    added_by text not null,
    added_at timestamptz not null default now(),
    removed boolean not null default false,
    unique (source_id, path)
);
create index documents_by_revision on documents (revision);

create table passages (
    id bigint generated always as identity primary key,
    document_id bigint not null references documents,
    heading text not null,
    text text not null
);
create index passages_by_document on passages (document_id, id);
