-- @primary
create schema s;
create table s.parent (id int);
create table s.child () inherits (s.parent);
alter table s.parent add constraint positive check (id > 0) no inherit;
insert into s.parent values (1);
insert into s.child values (-1);

-- @copy s.child | s.parent
-- @same
-- @on postgresql
-- @primary
insert into pg_seclabel select 's.parent'::regclass, 'pg_class'::regclass, 0, 'masking', 'secret';
create table s.split (id int) partition by list (id);
create table s.split_1 (id int primary key);
alter table s.split add unique (id);
alter table s.split attach partition s.split_1 for values in (1);
create table s.counted (id int generated always as identity);
<<15 alter sequence s.counted_id_seq set unlogged;>>
-- @copy
-- @same
-- @on greenplum
-- @primary
create table s.facts (id int, m int, c text) with (appendonly = true, orientation = column) distributed by (id)
partition by range (m) (start (0) end (3) every (1));
create index on s.facts using bitmap (c);
insert into s.facts select g, g % 3, 'c' || g % 2 from generate_series(1, 30) g;
create table s.flags (id int, c text) distributed by (id);
create index on s.flags using bitmap (c);
create table s.mixed (id int, m int, v int default 7) distributed by (id)
partition by range (m) (partition a start (0) end (10), partition b start (10) end (20), partition c start (20) end (30));
create table s.swapped (id int, m int, v int default 9) distributed by (id);
alter table s.mixed exchange partition a with table s.swapped;
create external table s.cold (id int, m int, v int) location ('file://127.0.0.1/nowhere.csv') format 'csv';
alter table s.mixed exchange partition b with table s.cold without validation;
alter table s.mixed exchange partition b with table s.cold;
set sql_inheritance = off;
create index only_root on s.mixed (m);
reset sql_inheritance;
alter table s.mixed rename to renamed;
-- @copy
-- @same
-- @primary
alter table s.facts drop partition for (0);
alter table s.facts add partition next start (3) end (4) with (appendonly = true, orientation = column);
alter table s.renamed add partition d start (30) end (40);
drop table s.flags;
-- @drop s.flags
-- @copy s.facts | s.renamed
-- @same
