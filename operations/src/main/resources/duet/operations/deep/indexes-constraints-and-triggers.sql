-- @both
create schema s;
create function s.refuse() returns trigger language plpgsql as $$ begin raise exception 'fired'; end $$;
-- @primary
create table s.t (id int, code varchar(5), n int, constraint t_key primary key (id) with (fillfactor = 60), unique (id, code),
    constraint listed check (code in ('a', 'b')), constraint ranged check (n between -5 and 500 and n <> 7 or n is null));
insert into s.t select g, 'a', g * 10 from generate_series(1, 40) g;
alter table s.t add constraint small check (n < 100) not valid;
create index t_n on s.t (n desc nulls last, lower(code) text_pattern_ops) with (fillfactor = 50) where code in ('a', 'b');
create index t_code on s.t (code);
alter table s.t cluster on t_code;
alter table s.t replica identity using index t_key;
create trigger usual before insert on s.t for each row execute procedure s.refuse();
create trigger always before insert or delete on s.t for each row execute procedure s.refuse();
create trigger off before insert on s.t for each row execute procedure s.refuse();
alter table s.t enable always trigger always, disable trigger off;
create rule keep as on delete to s.t do instead nothing;
alter table s.t enable always rule keep;
comment on table s.t is 'it''s a table';
comment on index s.t_n is 'index';
comment on index s.t_key is 'its index';
comment on constraint t_key on s.t is 'key';
comment on constraint small on s.t is 'not valid';
comment on trigger off on s.t is 'trigger';
comment on rule keep on s.t is 'rule';
-- @on postgresql
-- @primary
create table s.slots (id int, during int4range, exclude using gist (during with &&), unique (id) deferrable initially deferred);
insert into s.slots values (1, '[1,2)'), (2, '[2,3)');
create statistics s.together (dependencies) on id, n from s.t;
alter statistics s.together set statistics 20;
alter index s.t_n alter column 2 set statistics 30;
alter table s.t enable row level security, force row level security;
create policy nobody on s.t as restrictive for update using (false) with check (code in ('a', 'b'));
comment on policy nobody on s.t is 'policy';
-- @on greenplum
-- @primary
create table s.ao (id int, v int) with (appendonly = true);
insert into s.ao select g, g % 3 from generate_series(1, 50) g;
create index on s.ao using bitmap (v);
-- @on all
-- @copy
-- @same
-- @primary
-- Two indexes trade names, and the new constraints do not hold for the standby's old rows.
alter index s.t_n rename to spare;
alter index s.t_code rename to t_n;
alter index s.spare rename to t_code;
alter table s.t rename constraint t_key to t_pkey;
drop trigger always on s.t;
alter table s.t enable trigger off, disable rule keep, set without cluster, replica identity full;
update s.t set n = 1, code = 'b';
alter table s.t drop constraint listed, add constraint listed check (code = 'b'), validate constraint small;
comment on table s.t is null;
-- @on postgresql
-- @primary
alter table s.t no force row level security;
alter policy nobody on s.t using (true);
drop statistics s.together;
-- @on all
-- @copy
-- @same
