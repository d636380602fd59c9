-- @since 18
-- @primary
create schema s;
create table s.t (id int constraint has_id not null primary key, a int not null no inherit, b int, c int not null, d int not null,
    constraint t_c_not_null check (c > 0));
insert into s.t select g, g, nullif(g, 2), g, g from generate_series(1, 5) g;
alter table s.t add constraint "b, later" not null b not valid;
comment on constraint has_id on s.t is 'named';
comment on constraint t_d_not_null on s.t is 'not named';
create table s.a_table_whose_name_leaves_no_room_for_those_of_its_columns (
    a_column_with_a_name_that_is_long_too_1 int not null, a_column_with_a_name_that_is_long_too_2 int not null);
create table s.parent (id int not null, own int not null no inherit, later int);
create table s.child (more int not null) inherits (s.parent);
create table s.twice (id int not null) inherits (s.parent);
insert into s.child values (1, null, null, 1);
create table s.p (id int not null, k int, v int, w int) partition by list (k);
create table s.p1 partition of s.p (w not null) for values in (1);
create table s.p2 (id int not null, k int, v int, w int);
alter table s.p attach partition s.p2 for values in (2);
insert into s.p values (1, 1, 1, 1), (2, 2, null, 2);
alter table s.p add not null v not valid, alter w set not null;
alter table s.p1 validate constraint p_v_not_null;
create domain s.code as int constraint given not null;
-- @sync
-- @copy
-- @same
-- @primary
alter table s.t rename c to e;
alter table s.t rename constraint has_id to spare;
alter table s.t rename constraint t_d_not_null to has_id;
alter table s.t rename constraint spare to t_d_not_null;
update s.t set b = 0;
alter table s.t validate constraint "b, later", alter constraint t_a_not_null inherit;
update s.child set later = 1;
alter table s.parent alter later set not null;
create table s.p3 partition of s.p for values in (3);
alter table s.p alter w drop not null;
alter table s.p1 alter w drop not null;
insert into s.p values (3, 1, 1, null);
alter domain s.code rename constraint given to required;
-- @sync
-- @copy s.t | s.parent | s.child | s.twice | s.p
-- @same
-- @primary
alter table s.t drop constraint "b, later";
update s.t set b = null where id = 1;
alter table s.t add not null b not valid, alter constraint t_a_not_null no inherit;
alter table s.parent alter id drop not null;
insert into s.child values (null, null, 1, 1);
update s.p set v = 1;
alter table s.p validate constraint p_v_not_null;
-- @copy s.t | s.child | s.twice | s.parent | s.p
-- @same
