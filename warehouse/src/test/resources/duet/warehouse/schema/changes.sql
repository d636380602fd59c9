alter role etl password 'second secret' connection limit -1 createdb;
alter role temporary_staff password null nologin valid until '2032-01-01';
alter role etl reset work_mem;
alter role etl set search_path = '';
alter database warehouse reset maintenance_work_mem;
alter database warehouse set standard_conforming_strings = off;
revoke admin option for analysts from etl;
revoke "Odd; ""role""" from etl;
comment on role etl is null;

revoke create on database warehouse from etl;
revoke usage on schema mart from "Odd; ""role""";
grant usage on schema public to public;
revoke grant option for execute on function mart.twice(int) from analysts cascade;
alter default privileges for role etl in schema mart revoke select on tables from analysts;
alter default privileges for role etl grant execute on functions to public;
alter default privileges for role etl grant usage on sequences to analysts;
alter schema "Схема $(x)" owner to etl;
alter function mart.twice(int) owner to analysts;
comment on type mart.mood is null;
comment on domain mart.amount is E'back\\slash';

alter server remote version '2' options (set host 'b', drop port, add dbname 'x');
alter foreign data wrapper other options (drop a);
alter user mapping for etl server remote options (set password 'another secret');
alter extension citext set schema mart;

alter type mart.mood add value 'first' before 'sad';
alter type mart.mood add value 'middle' after 'sad';
alter type "Схема $(x)"."Тип; AS" add value E'one\\two';
alter type mart.pair drop attribute gone, add attribute c numeric(5, 2);
alter type mart.loose alter attribute a type bigint;
alter type mart.renamed rename attribute a to z;
alter domain mart.amount set default 1;
alter domain mart.amount drop constraint positive;
alter domain mart.amount add constraint small check (value < 100);
alter domain mart.code drop not null;
alter domain mart.code validate constraint short;
drop domain mart.retyped;
create domain mart.retyped as text not null;
drop type mart.shrinking cascade;
create type mart.shrinking as enum ('b');
create function mart.takes(mart.shrinking) returns int language sql as 'select 1';

create or replace function mart.twice(n int) returns int language sql immutable as 'select n + n';
drop function mart.kind() cascade;
create function mart.kind() returns text language sql as $$select 'one'::text$$;
grant execute on function mart.kind() to analysts;
create view mart.kinds as select mart.kind() as kind;
drop aggregate mart.total(int);
create aggregate mart.total(int) (sfunc = mart.add, stype = int, initcond = '1');
drop cast (mart.pair as text);
create cast (mart.pair as text) with function mart.as_text(mart.pair) as assignment;
alter text search configuration mart.words drop mapping for url;

create or replace view mart.numbers as select mart.twice(2) as n, 'sad'::mart.mood as mood;
alter sequence mart.ids increment 7;
select nextval('mart.ids'), nextval('mart.countdown');
