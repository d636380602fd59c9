-- @primary
create schema s;
create table s.customers (id int primary key, boss int references s.customers);
create table s.orders (id int primary key, customer int constraint placed_by references s.customers on delete cascade);
comment on constraint placed_by on s.orders is 'link';
insert into s.customers values (1, null), (2, 1);
insert into s.orders values (1, 1), (2, 2);
create table s.loose (customer int);
insert into s.loose values (99);
alter table s.loose add foreign key (customer) references s.customers not valid;
-- @copy s.orders | s.loose
-- @same
-- @primary
-- The referenced table is rebuilt while the standby's orders still name a customer that has gone.
alter table s.customers add name text;
delete from s.orders where id = 2;
delete from s.customers where id = 2;
-- @copy s.customers
-- @expect the other table keeps its rows and its valid key
select (select count(*) from s.orders) = 2 and (select convalidated from pg_constraint where conname = 'placed_by');
-- @primary
-- The key that others refer to is replaced.
alter table s.customers drop constraint customers_pkey cascade, add constraint once unique (id);
alter table s.orders add constraint placed_by foreign key (customer) references s.customers (id);
alter table s.loose add foreign key (customer) references s.customers (id) not valid;
-- @copy s.customers | s.orders
-- @same
-- @on postgresql
-- @primary
create table s.days (day int primary key) partition by range (day);
create table s.days_1 partition of s.days for values from (0) to (10);
create table s.days_2 partition of s.days for values from (10) to (20);
create table s.visits (id int, day int references s.days, customer int references s.customers (id)) partition by hash (id);
create table s.visits_0 partition of s.visits for values with (modulus 2, remainder 0);
create table s.visits_1 partition of s.visits for values with (modulus 2, remainder 1);
insert into s.days values (1), (11);
insert into s.customers values (5);
insert into s.visits values (1, 1, 5), (2, 11, 5), (3, 11, 1);
-- @copy s.days | s.visits | s.customers
-- @same
-- @primary
alter table s.days add holiday boolean;
-- @copy s.days
-- @same
-- @on all
-- @primary
drop table s.customers cascade;
-- @drop s.customers
-- @same
