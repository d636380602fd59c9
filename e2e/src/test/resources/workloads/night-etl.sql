-- The night's ETL: a new day, corrections to an old one, more clicks, and the summary made anew.
alter table night.payments add partition new_day start (date '2026-03-02') end (date '2026-03-03')
with (appendonly = true, orientation = column, compresstype = zstd);
insert into night.payments
select n, date '2026-03-02', 1000000 * random(), 10000 * random(), md5(n::text) from generate_series(6000001, 6100000) n;
update night.payments set amount = amount + 1 where day = date '2026-02-27' and id % 100 = 57;
insert into night.clicks
select n, timestamp '2026-01-01' + n * interval '1 s', '/p/' || md5((n % 50000)::text) from generate_series(3000001, 3060000) n;
drop table night.totals;
create table night.totals as
select day, account % 3000 as branch, sum(amount) as amount from night.payments group by 1, 2 distributed by (branch);
