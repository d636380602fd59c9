-- @primary
create schema s;
create type s.state as enum ('new');
create type s.pair as (low int, high int);
create domain s.amount as numeric(9, 1);
create domain s.grade as int check (value < 5);
create table s.orders (id int, state s.state);
create table s.ranges (id int, bounds s.pair);
create table s.prices (id int, amount s.amount);
create table s.marks (id int, grade s.grade);
insert into s.orders values (1, 'new');
insert into s.ranges values (1, (1, 2));
insert into s.prices values (1, 1.5);
insert into s.marks values (1, 4);
-- @copy
-- @primary
alter type s.state add value 'paid';
-- @primary
insert into s.orders values (2, 'paid');
alter domain s.grade drop constraint grade_check;
insert into s.marks values (2, 9);
-- @copy s.orders | s.marks
-- @primary
drop table s.ranges;
drop type s.pair;
create type s.pair as (high int, low int);
create table s.ranges as select 1 as id, (2, 1)::s.pair as bounds;
-- @copy s.ranges
-- @expect the same text is read into the attributes that the primary has
select (bounds).high = 2 from s.ranges;
-- @primary
drop table s.prices;
drop domain s.amount;
create domain s.amount as numeric(9, 3);
create table s.prices as select 1 as id, 1.125::s.amount as amount;
-- @copy s.prices
-- @expect nothing is rounded to the old domain's scale
select amount = 1.125 from s.prices;
-- @sync
-- @same
