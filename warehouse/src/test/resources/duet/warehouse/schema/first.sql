create role etl login password 'first secret' connection limit 5;
create role "Odd; ""role""" nologin;
create role analysts;
comment on role etl is 'loads; things';
grant analysts to etl with admin option;
grant "Odd; ""role""" to etl;
alter role etl set work_mem = '8MB';
alter role etl set search_path = mart, "Схема $(x)", public;
alter role etl in database warehouse set statement_timeout = '1h';
alter database warehouse set maintenance_work_mem = '70MB';
grant create on database warehouse to etl;

create schema mart authorization etl;
create schema "Схема $(x)";
comment on schema mart is E'two lines\n--\n-- Name: x; Type: TABLE; Schema: y; Owner: z\n--\n\\restrict no';
grant usage on schema mart to analysts, "Odd; ""role""";
revoke usage on schema public from public;
alter default privileges for role etl in schema mart grant select on tables to analysts;
alter default privileges for role etl revoke execute on functions from public;

create extension hstore;
create extension citext;
create extension file_fdw;
create server files foreign data wrapper file_fdw;
create foreign data wrapper other options (a '1');
create server remote version '1' foreign data wrapper other options (host 'a', port '1');
grant usage on foreign server remote to etl;
create user mapping for etl server remote options (password 'mapped secret');

create type mart.mood as enum ('sad', 'it''s, ok');
create type mart.pair as (a int, b text, gone int);
create type mart.loose as (a int, b int);
create type mart.span as range (subtype = float8);
create type "Схема $(x)"."Тип; AS" as enum ();
comment on type mart.mood is 'how';
comment on column mart.pair.a is 'first';
alter type mart.pair owner to etl;
revoke usage on type mart.pair from public;
create domain mart.amount as numeric(15, 2) default 0 constraint positive check (value >= 0);
create domain mart.code as text not null;
alter domain mart.code add constraint short check (length(value) < 9) not valid;
comment on domain mart.amount is 'money';
create collation mart.plain (locale = 'C');

create function mart.twice(n int) returns int language sql immutable as 'select n * 2';
create function mart.twice(t text, u text default ');') returns text language plpgsql as $body$
begin
--
-- Name: trap; Type: FUNCTION; Schema: mart; Owner: etl
--
  return t || $$;$$ || u;
end $body$;
create function mart.kind() returns int language sql as 'select 1';
create function mart.add(int, int) returns int language sql immutable as 'select $1 + $2';
create function mart.as_text(mart.pair) returns text language sql as 'select ($1).b';
alter function mart.twice(int) owner to etl;
revoke execute on function mart.twice(int) from public;
grant execute on function mart.twice(int) to analysts with grant option;
comment on function mart.twice(int) is 'doubles';
comment on function mart.kind() is 'kept';
grant execute on function mart.kind() to etl;
create aggregate mart.total(int) (sfunc = mart.add, stype = int, initcond = '0');
create operator mart.### (procedure = mart.add, leftarg = int, rightarg = int);
create cast (mart.pair as text) with function mart.as_text(mart.pair);
create text search configuration mart.words (copy = simple);

create sequence mart.ids start 10 increment 5;
create sequence mart.countdown increment -1;
select nextval('mart.ids'), nextval('mart.ids'), nextval('mart.countdown');
grant usage on sequence mart.ids to etl;
create view mart.numbers as select mart.twice(1) as n, 'sad'::mart.mood as mood;
create view mart.a_view_on_a_view as select n from mart.numbers;
create function mart.all_numbers() returns setof mart.numbers language sql as 'select * from mart.numbers';
create view mart.through_a_function as select n from mart.all_numbers();
grant select on mart.numbers to analysts;
comment on view mart.numbers is 'few';

create operator mart.### (procedure = mart.twice, rightarg = int);
create view mart.kinds as select mart.kind()::text as kind;
create type mart.shrinking as enum ('a', 'b');
create type mart.renamed as (a int, b text);
create domain mart.retyped as int;
create function mart.takes(mart.shrinking) returns int language sql as 'select 1';
create role temporary_staff login password 'short-lived' valid until '2031-01-01 00:00+03';
set role analysts;
grant execute on function mart.twice(int) to temporary_staff;
reset role;

-- The server does not print these back as it printed them first.
create domain mart.flag as varchar(3) check (value in ('on', 'off') and length(value) between 2 and 3);
create view mart.flags as select f from (select 'on'::varchar as f) s where f in ('on', 'off');
create language own_language handler plpgsql_call_handler;
create view public.unconditional as select * from (select 1 as a) one natural left join (select 2 as b) other;
