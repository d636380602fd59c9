-- @since 18
-- @primary
create schema s;
create table s.prices (item int4range, during daterange, price int, taxed int generated always as (price * 2) virtual not null,
    kept int generated always as (price + 1) stored,
    primary key (item, during without overlaps), constraint cheap check (price < 5) not enforced);
insert into s.prices values ('[1,2)', '[2026-01-01,2026-02-01)', 10), ('[1,2)', '[2026-02-01,2026-03-01)', 1);
create table s.orders (item int4range, during daterange, foreign key (item, period during) references s.prices (item, period during));
insert into s.orders values ('[1,2)', '[2026-01-15,2026-02-15)');
create table s.codes (id int primary key);
create table s.uses (id int constraint loose references s.codes not enforced, n int);
insert into s.uses values (7, 1);
create table s.p (id int, half int generated always as (id / 2) virtual, constraint small check (id < 0) not enforced) partition by list (id);
create table s.p1 partition of s.p for values in (1);
insert into s.p values (1);
alter table s.p add constraint later foreign key (id) references s.codes not valid;
-- @copy
-- @same
-- @primary
alter table s.prices drop constraint cheap;
alter table s.prices alter taxed set expression as (price * 3), alter kept set expression as (price + 2);
insert into s.codes values (1), (7);
alter table s.uses alter constraint loose enforced, add constraint odd check (n = 0) not enforced;
alter table s.p validate constraint later;
-- @copy
-- @same
-- @primary
alter table s.uses alter constraint loose not enforced;
insert into s.uses values (8, 1);
-- @copy s.uses
-- @same
