-- @primary
create schema s;
create table s.parent (id int not null, v text default 'p', constraint positive check (id > 0));
create table s.mixin (id int, tag text);
create table s.child (own int, v text) inherits (s.parent, s.mixin);
create table s.grandchild () inherits (s.child);
insert into s.parent values (1);
insert into s.mixin values (5);
insert into s.child values (2), (3);
insert into s.grandchild values (4);
alter table s.parent add constraint small check (id < 2) not valid;
-- @copy s.child | s.grandchild
-- @same
-- @primary
alter table s.parent drop constraint small;
update s.parent set v = 'changed';
-- @copy s.parent
-- @expect a parent's refresh leaves its children's rows alone
select count(*) = 4 and count(*) filter (where v = 'changed') = 1 from s.parent;
-- @primary
alter table s.parent add late int default 1;
-- @copy s.parent | s.grandchild
-- @same
-- @primary
alter table s.parent drop late;
alter table s.parent add constraint big check (id < 100);
alter table s.child no inherit s.mixin;
-- @copy s.grandchild | s.parent | s.child
-- @same
-- @primary
alter table s.grandchild no inherit s.child;
alter table s.parent add constraint later check (id < 200) not valid;
-- @copy
-- @same
-- @on postgresql
-- @primary
alter table s.grandchild add constraint later check (id < 200) not valid;
alter table s.grandchild inherit s.child;
-- @copy
-- @same
