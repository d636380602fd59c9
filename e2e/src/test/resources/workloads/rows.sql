-- Two million rows of an event log, in a row-oriented table without compression.
create schema rows;
create table rows.t [[with (appendonly = true)]] as
select n::bigint as id, timestamp '2026-01-01' + n * interval '0.7 s' as at, n % 9973 as account, (n % 100000 / 100.0)::numeric(12,2) as amount,
    (array['card', 'transfer', 'cash'])[1 + n % 3] as channel, 'ref-' || substr(md5(n::text), 1, 12) as reference
from generate_series(1, 2000000) n [[distributed by (id)]];
