-- @on greenplum
-- @primary
create schema s;
create table s.r (id int, a int, b text) distributed by (id) partition by list (a, b) (values ((1, 'x'), (2, 'y')), values ((3, 'z')));
create table s.ts (id int, t timestamptz, n numeric, v varchar(3)) distributed by (id) partition by range (t) subpartition by list (v) subpartition template (values ('a')) (start ('2026-01-01') end ('2026-01-03') every (interval '1 day'));
create table s.neg (id int, n numeric default -1.5, b bigint default -1) distributed by (id) partition by range (n) (start (-2.5) end (1) every (1.5), start (5));
create table s.uk (id int, n int, unique (id, n)) distributed by (id) partition by range (n) (start (0) end (2) every (1));
create table s.fk (id int, n int, foreign key (id, n) references s.uk (id, n)) distributed by (id) partition by range (n) (start (0) end (2) every (1));
create materialized view s.m with (appendonly=true, orientation=column) as select id, a from s.r distributed replicated;
create view s.u as select 'x' as a, null as b, (select 1) from s.r;
-- @copy
-- @same
-- @primary
alter table s.r drop partition for (1, 'x');
alter table s.uk rename to uk2;
-- @copy
-- @drop s.uk
-- @same
