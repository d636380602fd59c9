-- A Greenplum warehouse in the evening: 60 daily partitions, a growing log, a table that will not change, and a summary.
create schema night;
create table night.payments (id bigint, day date, account int, amount numeric(15,2), reference text)
with (appendonly = true, orientation = column, compresstype = zstd) distributed by (id)
partition by range (day) (start (date '2026-01-01') end (date '2026-03-02') every (interval '1 day'));
insert into night.payments
select n, date '2026-01-01' + n % 60, 1000000 * random(), 10000 * random(), md5(n::text) from generate_series(1, 6000000) n;

create table night.clicks with (appendonly = true, compresstype = zstd) as
select n::bigint as id, timestamp '2026-01-01' + n * interval '1 s' as at, '/p/' || md5((n % 50000)::text) as page
from generate_series(1, 3000000) n distributed by (id);

create table night.accounts as
select n as id, md5(n::text) as holder, date '2015-01-01' + n % 4000 as opened, (100000 * random())::numeric(15,2) as balance
from generate_series(1, 1500000) n distributed by (id);

create table night.totals as
select day, account % 3000 as branch, sum(amount) as amount from night.payments group by 1, 2 distributed by (branch);
