-- 500,000 rows under six indexes.
create schema indexes;
create table indexes.t as
select n as id, md5(n::text) as code, random() as share, n % 1000 as branch, date '2026-01-01' + n % 365 as day
from generate_series(1, 500000) n [[distributed by (id)]];
alter table indexes.t add primary key (id);
create index on indexes.t (code);
create index on indexes.t (share);
create index on indexes.t (branch, day);
create index on indexes.t (day);
create index on indexes.t (upper(code));
