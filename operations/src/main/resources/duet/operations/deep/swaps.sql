-- @primary
create schema s;
create table s.t_tmp (id serial primary key, v text);
create index t_tmp_v on s.t_tmp (v);
insert into s.t_tmp (v) values ('first');
-- @copy
-- @primary
-- The standby's t_tmp now holds the names of t's sequence and indexes.
alter table s.t_tmp rename to t;
create view s.v as select v from s.t;
-- @copy s.t
-- @drop s.t_tmp
-- @same
-- @primary
-- As dbt does it.
create table s.t_tmp (id serial primary key, v text, w int);
insert into s.t_tmp (v) values ('second'), ('third');
alter table s.t rename to t_backup;
alter table s.t_tmp rename to t;
drop table s.t_backup cascade;
create view s.v as select v, w from s.t;
-- @copy s.t
-- @same
-- @primary
create schema o;
create table o.t (id serial primary key, other text);
insert into o.t default values;
-- @copy o.t
-- @primary
alter schema s rename to spare;
alter schema o rename to s;
alter schema spare rename to o;
-- @copy s.t | o.t
-- @same
