-- @both
create role "shape owner";
create role shape_lead;
create role shape_reader;
create schema s;
grant usage on schema s to shape_lead;
-- @standby
alter default privileges in schema s grant all on tables to shape_reader;
alter default privileges in schema s grant all on sequences to public;
-- @primary
create table s.untouched (id serial);
create table s.t (id serial, secret text, open text);
alter table s.t owner to "shape owner";
grant select, insert on s.t to shape_lead with grant option;
grant update on s.t to shape_lead;
grant select (open), update (open, id) on s.t to public;
revoke truncate on s.t from "shape owner";
grant usage on s.t_id_seq to shape_reader;
set role shape_lead;
grant insert on s.t to shape_reader;
grant select (id) on s.t to shape_reader;
reset role;
create table s.only_columns (id int);
grant select (id) on s.only_columns to shape_reader;
create table s.nothing_left (id int);
revoke all on s.nothing_left from dba;
create view s.v as select id from s.t;
grant select on s.v to shape_reader;
-- @copy
-- @standby
alter default privileges in schema s revoke all on tables from shape_reader;
alter default privileges in schema s revoke all on sequences from public;
-- @same
-- @primary
alter table s.t owner to shape_reader;
revoke update on s.t from public;
alter table s.untouched owner to shape_lead;
revoke all on s.only_columns from shape_reader;
revoke select on s.v from shape_reader;
-- @copy
-- @same
-- @both
drop schema s cascade;
drop role "shape owner", shape_lead, shape_reader;
