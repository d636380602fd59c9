-- @primary
create schema s;
create table s.t (id int primary key, code varchar(5), n int);
insert into s.t select g, 'a', g from generate_series(1, 20) g;
create view s.inner_view with (security_barrier) as select id, n from s.t where code in ('a', 'b') with cascaded check option;
create view s.outer_view as select id, 'x'::text as x, -1 as minus from s.inner_view where n between 1 and 5 and id > 0;
create view s.grouped as select id, code from s.t group by id;
alter view s.inner_view alter n set default 5;
comment on view s.outer_view is 'outer';
create materialized view s.frozen as select id, n, random() as r from s.inner_view;
create unique index on s.frozen (id);
create materialized view s.unfilled as select id from s.t with no data;
update s.t set n = n + 1;
-- @copy
-- @same
-- @both
create function s.label(s.t) returns text language sql as 'select $1.code::text';
revoke all on function s.label(s.t) from public;
comment on function s.label(s.t) is 'label';
create function s.everything() returns setof s.t language sql as 'select * from s.t';
-- @standby
create view s.report as select id from s.outer_view;
create view s.doomed as select code from s.t;
-- @primary
alter table s.t add more int;
create or replace view s.outer_view as select id, 'y'::text as x, -1 as minus, n from s.inner_view;
create view s.newcomer as select more from s.t;
-- @copy s.t
-- @expect views that only the standby has are kept
select (select count(*) from s.report) = 20 and (select count(*) from s.doomed) = 20;
-- @primary
alter table s.t rename code to kode;
-- @copy s.t
-- @expect a view that cannot be kept is saved
select count(*) = 1 from duet.saved_views where view_name = 's.doomed' and definition like '%code%';
-- @standby
drop view s.report;
-- @same
-- @primary
refresh materialized view s.unfilled;
refresh materialized view s.frozen with no data;
create or replace view s.inner_view as select id, n, more from s.t;
-- @copy s.unfilled | s.frozen | s.inner_view
-- @same
-- @primary
drop view s.grouped;
create table s.grouped (id int);
drop table s.t cascade;
-- @copy s.grouped
-- @drop s.t
-- @same
