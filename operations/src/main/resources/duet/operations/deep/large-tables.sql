-- @primary
create schema s;
create table s.heap (id int primary key, v text);
insert into s.heap select g, repeat(md5(g::text), 4) from generate_series(1, 100000) g;
-- @on greenplum
-- @primary
create table s.by_rows (id int, v text) with (appendonly = true) distributed by (id);
create table s.by_columns (id int, v text) with (appendonly = true, orientation = column) distributed randomly;
create table s.everywhere (id int, v text) distributed replicated;
insert into s.by_rows select * from s.heap;
insert into s.by_columns select * from s.heap;
insert into s.everywhere select * from s.heap;
-- @on all
-- @copy
-- @primary
update s.heap set v = 'changed' where id % 500 = 0;
delete from s.heap where id % 700 = 1;
insert into s.heap values (0, 'new');
-- @on greenplum
-- @primary
insert into s.by_rows values (0, 'appended');
delete from s.by_columns where id % 700 = 1;
-- @on all
-- @copy
-- @same
