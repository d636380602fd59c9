-- @primary
create schema s;
create schema ext;
create extension citext schema ext;
create extension ltree schema ext;
set search_path = s, ext;
create domain handle as citext check (value is distinct from 'root');
create table accounts (
    id int,
    login citext check (nullif(login, 'nobody') is not null),
    alias handle,
    branch ltree check (branch is distinct from 'closed'),
    kind text default case 'A'::citext when 'a' then 'same' else 'other' end);
insert into accounts (id, login, alias, branch) values (1, 'Ann', 'ANN', 'eu.de');
create index on accounts (id) where login is distinct from 'guest';
create table visits (id int, login citext);
insert into visits values (1, 'ANN');
create view seen as select accounts.id from accounts join visits using (login);
create view paired as select id from accounts where (id, login) in (select id, login from visits);
create materialized view counted as select count(*) as n from accounts join visits using (login);
create rule skip as on insert to visits where new.login is not distinct from 'robot' do instead nothing;
-- Written without the extension on the path, these compare as text, and must go on doing so.
set search_path = s;
create view strictly as select login from accounts join visits using (login) group by login;
create table plain (id int, login ext.citext check (login is distinct from 'ann'));
insert into plain values (1, 'Ann');
-- @on postgresql
-- @primary
set search_path = s, ext;
create table changes (before citext, after citext, changed boolean generated always as (before is distinct from after) stored);
insert into changes values ('Ab', 'aB');
alter table changes enable row level security;
create policy own on changes using (before is distinct from 'ab');
create function noop() returns trigger language plpgsql as 'begin return new; end';
create trigger moved after update on accounts for each row when (old.branch is distinct from new.branch) execute function noop();
<<14 create function differs(a citext, b citext) returns boolean immutable return a is distinct from b;>>
create table keyed (login citext) partition by list ((nullif(login, 'x')));
create table keyed_nulls partition of keyed for values in (null);
insert into keyed values ('X');
-- @on all
-- @copy
-- @sync
-- @same
-- @expect the views compare as they do on the primary
select (select count(*) from s.seen) = 1 and (select count(*) from s.paired) = 1 and (select count(*) from s.strictly) = 0;
-- @expect the domain keeps citext's operator
select conbin::text like '%:opno ' || 'ext.=(ext.citext, ext.citext)'::regoperator::oid || ' %' from pg_constraint
where contypid = 's.handle'::regtype;
-- @on postgresql
-- @expect so does a function's body
select true <<14 and not s.differs('a', 'A')>>;
-- @on all
-- @standby
drop view s.seen;
create view s.seen as select accounts.id from s.accounts join s.visits using (login);
-- @sync
-- @expect a view that prints alike and means something else is replaced
select count(*) = 1 from s.seen;
