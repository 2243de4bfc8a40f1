-- After a source's labels change. Its own groups and documents follow it. What mixes several inputs only ever
-- rises, because its title or text may quote any of them.
create procedure relabel_derived_data(source bigint) language plpgsql as $$
declare
    label sensitivity := (select sensitivity from sources where id = source);
    next_revision bigint;
begin
    update groups set sensitivity = label where source_id = source;

    update incidents set sensitivity = label
    where sensitivity < label
      and exists (select from incident_groups join groups on groups.id = group_id
                  where source_id = source and incidents.id in (select incident_family(incident_id)));

    update runs set sensitivity = label
    where sensitivity < label and exists (select from groups where source_id = source and id = any (inputs));

    update actions set sensitivity = incidents.sensitivity
    from incidents where incidents.id = incident_id and actions.sensitivity < incidents.sensitivity;

    update revisions set revision = revision + 1 where name = 'documents' returning revision into next_revision;
    update documents set revision = next_revision where source_id = source;
end $$;
