-- @both
-- Databases that began before PostgreSQL 8.3 often bring its casts back, under which 'a' || 1 is ambiguous.
create schema casts;
do $$ declare type text; begin
    foreach type in array '{int2,int4,int8,oid,numeric,float8,date,timestamptz,interval}'::text[] loop
        execute format('create function casts.text(%s) returns text immutable language sql as %L', type, 'select concat($1)');
        execute format('create cast (%1$s as text) with function casts.text(%1$s) as implicit', type);
    end loop;
end $$;
-- @primary
create function pg_catalog.text(real) returns text immutable language sql as 'select concat($1)';
create cast (real as text) with function pg_catalog.text(real) as implicit;
create schema s;
create type s.mood as enum ('fine');
create function s.sane(int) returns boolean language sql as 'select $1 > 0';
create domain s.positive as int not null check (s.sane(value));
create table s.t (id serial, n s.positive check (s.sane(n)), mood s.mood);
create index on s.t (abs(id));
insert into s.t (n) values (1), (2);
create materialized view s.m as select * from s.t;
-- @on greenplum
-- @primary
create table s.p (id int, k int) with (appendonly = true) distributed by (id) partition by range (k) (start (0) end (2) every (1));
insert into s.p values (1, 1);
create external table s.e (id int) location ('file://127.0.0.1/nowhere.csv') format 'csv' segment reject limit 5;
-- @on postgresql
-- @primary
create statistics s.both on id, n from s.t;
alter statistics s.both set statistics 5;
alter index s.t_abs_idx alter column 1 set statistics 7;
-- @on all
-- @copy
-- @sync
-- @same
-- @both
drop function pg_catalog.text(real) cascade;
