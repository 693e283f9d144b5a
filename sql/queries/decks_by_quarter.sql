-- A format's dated decks in each quarter, without the stray early dates that sources hold.
with dated as (
    select year(updated) * 4 + quarter(updated) - 1 as quarter
    from decks
    where format = $format and updated is not null
)

select quarter, count(*) as decks
from dated
where quarter >= (select quantile_disc(quarter, $stray_share) from dated)
group by quarter
