-- @on all
-- @both
create schema s;
create function s.pass() returns trigger language plpgsql as $$ begin return new; end $$;
create role steward;
-- @on postgresql
-- @primary
create table s.p (id int, k int, r int, v text, w text) partition by range (k);
create table s.a partition of s.p for values from (0) to (1) partition by list (r);
create table s.a0 partition of s.a for values in (0);
create table s.a1 partition of s.a for values in (1);
create table s.b partition of s.p for values from (1) to (2);
-- @on greenplum
-- @primary
create table s.p (id int, k int, r int, v text, w text) distributed by (id)
    partition by range (k) subpartition by list (r) subpartition template (values (0), values (1))
    (start (0) end (2) every (1));
-- @on all
-- @primary
insert into s.p select g, g % 2, g / 2 % 2, 'v', 'w' from generate_series(1, 40) g;
-- @copy
-- @primary
alter table s.p alter v set default 'one', alter w set not null;
alter table s.p alter v set statistics 50;
alter table s.p alter v set storage external;
alter table s.p alter id set (n_distinct = 5);
alter table s.p add constraint positive check (id > 0);
alter table s.p add constraint p_key unique (id, k, r);
create index by_v on s.p (v);
create trigger pass after insert on s.p for each row execute procedure s.pass();
comment on column s.p.v is 'one';
grant select (v), insert on s.p to steward;
-- @copy
-- @same
-- @primary
alter table s.p alter v set default 'two', alter w drop not null, alter v set not null;
alter table s.p alter v set statistics 70;
alter table s.p alter v set storage main;
alter table s.p alter id set (n_distinct = 7);
alter table s.p drop constraint positive;
alter table s.p add constraint positive check (id > -5);
alter table s.p disable trigger pass;
comment on column s.p.v is 'two';
alter table s.p owner to steward;
insert into s.p values (-1, 0, 0, 'v', null);
-- @copy
-- @same
-- @on postgresql
-- @primary
create table s.c partition of s.p for values from (2) to (3);
-- @on greenplum
-- @primary
alter table s.p add partition c start (2) end (3);
-- @on all
-- @primary
alter table s.p alter v drop default, alter v drop not null;
alter table s.p alter v set statistics -1;
alter table s.p alter v set storage extended;
alter table s.p alter id reset (n_distinct);
alter table s.p drop constraint positive;
alter table s.p drop constraint p_key;
drop index s.by_v;
drop trigger pass on s.p;
comment on column s.p.v is null;
insert into s.p values (-9, 0, 0, null, null), (-9, 0, 0, null, null), (9, 2, 0, null, null);
-- @copy
-- @same
-- @on postgresql
-- @primary
alter table s.p add constraint late check (id > 0) not valid;
create table s.d partition of s.p for values from (3) to (4);
-- @copy
-- @same
-- @on greenplum
-- @primary
create table s.q (id int check (id > 0), k int) distributed by (id) partition by list (k) (partition a values (0), partition b values (1));
-- @copy
-- @primary
alter table s.q add partition c values (2);
-- @copy
-- @primary
drop table s.q;
create table s.q (id int, k int) distributed by (id) partition by list (k) (partition a values (0), partition b values (1), partition c values (2));
insert into s.q values (-1, 1), (-1, 2);
-- @copy
-- @same
-- @on all
-- @both
drop owned by steward cascade;
drop role steward;
