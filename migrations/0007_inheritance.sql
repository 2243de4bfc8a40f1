-- After a source's labels change. Its own groups and documents follow it. What mixes several inputs only ever
-- rises, because its title or text may quote any of them.
create procedure relabel_derived_data(source bigint) language plpgsql as $$
declare
    label sensitivity := (select sensitivity from sources where id = source);
    next_revision bigint;
begin
    -- In the order that everyone locks groups in.
    update groups set sensitivity = label
    where id in (select id from groups where source_id = source order by id for no key update);

    update incidents set sensitivity = label where sensitivity < label and source = any (source_ids);

    update runs set sensitivity = label
    from incidents where incidents.id = incident_id and runs.sensitivity < label and source = any (source_ids);

    update actions set sensitivity = label
    from incidents where incidents.id = incident_id and actions.sensitivity < label and source = any (source_ids);

    update revisions set revision = revision + 1 where name = 'documents' returning revision into next_revision;
    update documents set revision = next_revision where source_id = source;
end $$;
