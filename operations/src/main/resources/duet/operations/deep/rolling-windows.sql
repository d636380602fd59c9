-- @on greenplum
-- @primary
create schema s;
create table s.flat (id int, day int, v text, check (id > 0)) with (appendonly = true, orientation = column) distributed by (id)
    partition by range (day) (start (0) end (4) every (1), default partition rest);
create table s.deep (id int, day int, r text, primary key (id, day, r)) distributed by (id)
    partition by range (day) subpartition by list (r)
    subpartition template (subpartition x values ('x'), default subpartition rest) (start (0) end (3) every (1));
create table s.listed (id int, kind text) distributed randomly
    partition by list (kind) (values ('a'), values ('b'), partition c values ('c'));
create table s.three (id int, a int, b int, c int) distributed by (id) partition by range (a)
    subpartition by range (b) subpartition template (start (0) end (2) every (1))
    subpartition by list (c) subpartition template (values (1), default subpartition rest) (start (0) end (1));
create index on s.flat (v);
grant select on s.flat to public;
insert into s.flat select g, g % 8, 'v' from generate_series(1, 80) g;
insert into s.deep select g, g % 3, 'x' from generate_series(1, 80) g;
create view s.on_leaf as select * from s.flat_1_prt_rest;
-- @copy
-- @same
-- @standby
create table public.before as
    select unnest(array['s.flat_1_prt_3', 's.deep_1_prt_2_2_prt_x', 's.listed_1_prt_c']::regclass[])::oid as id;
-- @primary
alter table s.flat drop partition for (0), drop partition for (2);
drop view s.on_leaf;
alter table s.flat split default partition start (4) end (5) into (partition four, default partition);
create view s.on_leaf as select * from s.flat_1_prt_rest;
alter table s.deep drop partition for (rank(1));
alter table s.deep add partition start (3) end (4);
alter table s.deep add partition first start (-1) end (0) with (fillfactor = 50);
alter table s.listed drop partition for ('a');
alter table s.listed add partition d values ('d', null) with (appendonly = true, orientation = column);
alter table s.three add partition start (1) end (2);
insert into s.deep values (1, 3, 'y');
insert into s.listed values (1, null);
-- @copy
-- @expect the other leaves keep their identity
select count(*) = 3 from pg_class where oid in (select id from public.before);
-- @standby
drop table public.before;
-- @same
-- @primary
-- A name passes from a leaf to a table of its own.
alter table s.listed drop partition c;
create table s.listed_1_prt_c (other text);
-- @copy s.listed_1_prt_c
-- @same
