-- @on postgresql
-- @primary
create schema s;
create schema o;
create table s.p (id serial, day int not null, region text default 'x', check (id > 0), primary key (id, day, region))
    partition by range (day);
create table s.early partition of s.p for values from (minvalue) to (10) partition by list (region);
create table s.early_x partition of s.early for values in ('x', 'it''s') with (fillfactor = 50);
create table o.early_rest partition of s.early default;
create table s.shuffled (region text not null, day int not null, id int not null, constraint p_id_check check (id > 0),
    constraint own_key primary key (id, day, region), check (day < 99));
alter table s.p attach partition s.shuffled for values from (10) to (20);
create table s.rest partition of s.p default;
create index by_day on s.p (day);
create index own on s.rest (region);
alter index s.early_x_day_idx rename to renamed;
grant select on s.early_x to public;
comment on table o.early_rest is 'leaf';
insert into s.p (day, region) select g % 40, (array['x', 'y'])[g % 3 % 2 + 1] from generate_series(1, 200) g;
alter table s.p add constraint tiny check (day < 1) not valid;
create table s.childless (id int) partition by list ((id % 2));
-- @both
create schema if not exists s;
create function s.refuse() returns trigger language plpgsql as $$ begin raise exception 'fired'; end $$;
-- @primary
create trigger guard after insert on s.p for each row execute function s.refuse();
alter table s.rest enable always trigger guard;
-- @copy
-- @same
-- @standby
create table public.before as select 's.early_x'::regclass::oid as id;
-- @primary
drop trigger guard on s.p;
alter table s.p drop constraint tiny;
delete from s.rest where day < 30;
create table s.later partition of s.p for values from (20) to (30);
alter table s.p detach partition s.shuffled;
drop table o.early_rest;
alter table s.p alter region set default 'y', add check (day < 1000);
-- @copy s.shuffled | s.p
-- @expect other leaves keep their identity
select id = 's.early_x'::regclass from public.before;
-- @standby
drop table public.before;
-- @same
-- @primary
alter table s.shuffled add constraint p_day_check check (day < 1000);
alter table s.p attach partition s.shuffled for values from (10) to (20);
drop index s.by_day;
-- @copy s.p
-- @same
-- @primary
alter table s.p rename to q;
alter table s.q add extra int;
-- @copy s.q
-- @drop s.p
-- @same
-- @on greenplum
-- @primary
create schema s;
create schema o;
create table s.p (id serial, day date not null, region text default 'x', check (id > 0)) with (appendonly = true, compresstype = zlib)
    distributed by (id) partition by range (day) subpartition by list (region)
    subpartition template (subpartition x values ('x', 'it''s') with (appendonly = true, orientation = column), default subpartition rest)
    (start ('2026-01-01') end ('2026-04-01') every (interval '1 month'), default partition other);
create index by_day on s.p (day);
create index own on s.p_1_prt_2_2_prt_rest (region);
alter table s.p_1_prt_3_2_prt_x set schema o;
grant select on s.p to public;
revoke select on s.p_1_prt_other_2_prt_x from public;
comment on table s.p_1_prt_2_2_prt_x is 'leaf';
insert into s.p (day, region) select date '2026-01-01' + g, (array['x', 'y'])[g % 2 + 1] from generate_series(1, 200) g;
create table s.keyed (id int, kind int, gone int, primary key (id, kind)) distributed by (id)
    partition by list (kind) (values (1), partition "Two" values (2, -3) with (fillfactor = 50));
alter table s.keyed drop gone;
insert into s.keyed values (1, 1), (2, 2), (3, -3);
create table s.co (id int, n int encoding (compresstype = rle_type), v text) with (appendonly = true, orientation = column)
    distributed by (id) partition by range (n)
    (partition a start (0) exclusive end (10) inclusive column v encoding (compresstype = zlib),
     partition b start (10) exclusive end (20) with (appendonly = false), partition c start (20) end (40) every (10));
insert into s.co select g, g, 'v' from generate_series(1, 39) g;
-- @copy
-- @same
-- @primary
create table s.staging (like s.p including constraints) distributed by (id);
alter table s.staging alter region set default 'own';
create index on s.staging (day);
insert into s.staging values (7, '2026-01-05', 'x');
alter table s.p alter partition for (rank(1)) exchange partition x with table s.staging;
alter table s.p drop partition for (rank(3));
alter table s.keyed add partition five values (5);
create table s.spare (id int, kind int, primary key (id, kind)) distributed by (id);
alter table s.keyed exchange partition for (1) with table s.spare;
alter table s.co split partition a at (5) into (partition low, partition high);
-- @copy s.p | s.staging | s.spare | s.keyed | s.co
-- @same
-- @primary
alter table s.p alter partition other drop default partition;
alter table s.p set subpartition template (subpartition z values ('z'));
drop index s.by_day;
alter table s.keyed alter kind set default 1;
alter table s.keyed add constraint tiny check (id < 0) not valid;
alter table s.co rename to renamed;
-- @copy s.p | s.keyed | s.renamed
-- @drop s.co
-- @same
