-- @on greenplum
-- @primary
-- Tables as they are while gpexpand is at work: they span one segment, though the cluster has more.
create schema s;
create table s.narrow (id int) distributed by (id);
create table s.copied (id int) distributed replicated;
create table s.p (id int, n int) distributed by (id) partition by range (n) (start (0) end (2) every (1));
create function pg_temp.shrink() returns void language plpgsql set allow_system_table_mods = on set allow_segment_dml = on
as $$ begin
    update gp_distribution_policy set numsegments = 1 where localoid::regclass::text like 's.%';
end $$;
do $$ begin perform pg_temp.shrink(); perform pg_temp.shrink() from gp_dist_random('gp_id'); end $$;
-- @primary
insert into s.narrow select generate_series(1, 100);
insert into s.copied select generate_series(1, 100);
insert into s.p select g, g % 2 from generate_series(1, 100) g;
-- @copy
-- @same
-- @expect the standby's table is as narrow
select max(gp_segment_id) = 0 from s.narrow;
-- @primary
alter table s.narrow expand table;
alter table s.p expand partition prepare;
-- @copy
-- @same
