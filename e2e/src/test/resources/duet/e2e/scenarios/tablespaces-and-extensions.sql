-- @both
create schema s;
create extension hstore schema s;
-- @primary
create table s.member (id int, attributes s.hstore);
insert into s.member values (1, 'a => b');
alter extension hstore add table s.member;
-- @copy
-- @same
-- @primary
alter table s.member add more int;
-- @copy
-- @same
-- @on postgresql
-- @both
alter role dba set allow_in_place_tablespaces = on;
-- @both
create tablespace cold location '';
-- @primary
create table s.t (id int primary key using index tablespace cold, v text) tablespace cold;
create index on s.t (v) tablespace cold;
create table s.p (id int) partition by list (id) tablespace cold;
create table s.p_cold partition of s.p for values in (1);
create table s.p_hot partition of s.p for values in (2) tablespace pg_default;
create index on s.p (id) tablespace cold;
alter index s.p_hot_id_idx set tablespace pg_default;
-- @copy
-- @same
-- @primary
alter index s.t_pkey set tablespace pg_default;
alter table s.p_cold set tablespace pg_default;
-- @copy
-- @same
