with page as (
    select id, count(*) over () as matching
    from groups
    where sensitivity <= $1
      and ($4::group_status is null or status = $4)
      and ($5::severity is null or severity >= $5)
      and ($6::text is null or source_id = (select id from sources where name = $6))
      and ($7::text is null or lower(rule) = lower($7))
      and ($8::text is null or coalesce((select name from users where id = owner_id), '') = $8)
      and ($9::timestamptz is null or last_seen >= $9)
      and ($10::timestamptz is null or first_seen < $10)
      and (not $11 or status = 'open' and opened_at < now() - (
          select make_interval(mins => minutes) from deadlines where deadlines.severity = groups.severity))
      and ($12::bigint[] is null or id = any ($12))
      and ($13::bigint is null or id > $13)
      and (cardinality($14::text[]) = 0 or not exists (
          select from unnest($14) as word
          where strpos(lower(title), lower(word)) = 0 and lower(rule) <> lower(word)
            and not exists (select from sightings where group_id = groups.id and strpos(lower(value), lower(word)) > 0)))
      and (cardinality($15::entity_kind[]) = 0 or not exists (
          select from unnest($15, $16::text[]) as wanted (kind, value)
          where not exists (
              select from sightings as seen
              where group_id = groups.id and seen.kind = wanted.kind
                and (seen.value = wanted.value or seen.kind = 'host' and starts_with(seen.value, wanted.value || '.')))))
      and (cardinality($17::text[]) = 0 or exists (
          select from alerts
          where group_id = groups.id and not exists (
              select from unnest($17, $18::text[]) as wanted (field, content)
              where not raw_field_holds(raw, field, content)
                and strpos(lower(coalesce(alert -> 'details' ->> field, '')), lower(content)) = 0)))
    order by priority desc, last_seen desc, id
    offset $2 limit $3
)
select g.id, g.version, g.title, sources.name as source, rule, g.severity, g.sensitivity, breadth, g.status,
       priority, priority_floor, priority_reasons, alert_count, jsonb_array_length(variants) as "variants!",
       first_seen, last_seen, g.opened_at + make_interval(mins => deadlines.minutes) as "due_at!", now() as "read_at!",
       anchor as "anchor: _", activity as "activity: _", suggestion as "suggestion: _",
       owners.name as "owner?", incidents.id as "incident?", verdict as "verdict?", verdicts.reason as "verdict_reason?",
       deciders.name as "decided_by?", decided_at as "decided_at?", suppressed_by as "suppressed_by: _",
       matching as "matching!"
from page
join groups as g using (id)
join sources on sources.id = g.source_id
join deadlines on deadlines.severity = g.severity
left join users as owners on owners.id = g.owner_id
left join incident_groups on incident_groups.group_id = g.id
left join incidents on incidents.id = incident_id and incidents.sensitivity <= $1
left join verdicts on verdicts.group_id = g.id
left join users as deciders on deciders.id = decided_by
order by priority desc, last_seen desc, g.id
