-- @since 17
-- @both
create role keeper;
create role janitor;
-- @primary
create schema s;
create table s.t (a int, b int);
create table s.renounced (a int);
alter table s.t owner to keeper, alter a set statistics 0;
alter table s.renounced owner to keeper;
grant maintain on s.t to janitor;
revoke maintain on s.renounced from keeper;
create statistics s.both_columns on a, b from s.t;
create table s.p (id int generated always as identity, k int) partition by list (k);
create table s.p1 partition of s.p for values in (1);
insert into s.p1 (k) values (1);
-- @copy
-- @same
-- @primary
alter table s.t alter a set statistics default;
alter statistics s.both_columns set statistics 0;
revoke maintain on s.t from janitor, keeper;
grant all on s.renounced to keeper, janitor;
create table s.p2 partition of s.p for values in (2);
alter table s.p set access method heap;
-- @sync
-- @copy s.t | s.p
-- @same
