-- @primary
create schema s;
create schema util;
set search_path = s, util;
create function util.twice(int) returns int immutable language sql as 'select $1 * 2';
create function util.four_times(int) returns int immutable language sql as 'select twice(twice($1))';
-- Since PostgreSQL 17, one that an index or a materialized view runs needs a path of its own.
create function util.give_path(regprocedure) returns void language plpgsql as $$ begin
    if current_setting('server_version_num')::int >= 170000 then
        execute 'alter function ' || $1 || ' set search_path = s, util';
    end if;
end $$;
select give_path('four_times(int)');
create table indexed (id int, n int);
insert into indexed select g, g from generate_series(1, 20) g;
create index on indexed (four_times(n));
create function lowest() returns int stable language sql as 'select min(id) from indexed';
select give_path('lowest()');
create materialized view above as select id from indexed where id > lowest();
-- Each check passed when its row was written, and would not now.
create function allowed(int) returns boolean immutable language sql as 'select true';
create domain vetted as int check (allowed(value));
create domain small as int;
create domain needed as int not null;
create table lacking (id int, n needed);
insert into lacking values (1, 1);
insert into lacking select 2, n from (select 1) one left join lacking on false;
create table checked (id int check (allowed(id)), v vetted, w small, at timestamptz check (at >= now()));
insert into checked values (1, 1, 99, now() + interval '1 s');
select pg_sleep(1);
create or replace function allowed(int) returns boolean immutable language sql as 'select false';
alter domain small add constraint below_ten check (value < 10) not valid;
-- The table needs the function, and the function the table.
create table knotted (id int, n int);
create function sane(knotted) returns boolean immutable language sql as 'select $1.n > 0';
alter table knotted add constraint is_sane check (sane(knotted));
insert into knotted values (1, 1);
create table ping (id int);
create table pong (id int);
create rule forward as on delete to ping do also delete from pong where pong.id = old.id;
create rule back as on update to pong do also update ping set id = new.id;
create table plain (id int, v text);
insert into plain select 1, string_agg(md5(g::text), '') from generate_series(1, 3000) g;
alter table plain alter v set storage plain;
alter table plain set (toast.autovacuum_enabled = off);
-- @on postgresql
-- @primary
set search_path = s, util;
create table chain (n int primary key, previous int);
create function is_known(int) returns boolean language sql as 'select $1 is null or exists (select from s.chain where n = $1)';
alter table chain add check (is_known(previous));
insert into chain values (1, null);
insert into chain values (2, 1);
create function rate() returns int immutable language sql as 'select 2';
create table priced (net int, gross int generated always as (net * rate()) stored, big int generated always as (four_times(net)) stored);
create index on priced (four_times(net));
insert into priced values (10);
create or replace function rate() returns int immutable language sql as 'select 3';
create table watched (id int);
create function noop() returns trigger language plpgsql as 'begin return new; end';
create trigger changed before update on watched for each row when (old is distinct from new) execute function noop();
alter table watched add double int generated always as (id * 2) stored;
insert into watched values (4);
-- @copy s.chain | s.priced | s.watched
-- @on all
-- @copy s.indexed | s.above | s.checked | s.lacking | s.knotted | s.plain | s.ping
-- @sync
-- @same
-- @primary
set search_path = s, util;
alter table checked add constraint late check (not allowed(id));
create or replace function allowed(int) returns boolean immutable language sql as 'select $1 > 1';
create or replace function util.four_times(int) returns int immutable language sql as 'select twice(twice($1)) + 0';
select give_path('four_times(int)');
-- @sync
-- @copy s.checked
-- @same
