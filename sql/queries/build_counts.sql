-- One row per count by which two builds are compared.
select 'source' as kind, '' as scope, source as name, count(*) as decks
from decks
group by source

union all

select 'rejection', source, reason, count(*)
from rejections
group by source, reason

union all

select 'unknown name', '', name, decks
from unresolved_names

union all

select 'format', '', format, count(*)
from decks
group by format

union all

select 'commander', format, commander, count(*)
from decks
group by format, commander

union all

select 'card', format, card, decks
from card_shares
