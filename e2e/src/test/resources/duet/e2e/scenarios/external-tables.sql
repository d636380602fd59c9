-- @both
create schema s;
create extension file_fdw schema s;
create server files foreign data wrapper file_fdw;
-- @primary
create foreign table s.file (id int options (force_not_null 'true') not null, v text collate "C")
    server files options (filename '/nonexistent/it''s.csv', format 'csv');
comment on foreign table s.file is 'never read';
-- @on postgresql
-- @primary
create table s.p (id int, v text) partition by list (id);
create table s.near partition of s.p for values in (1);
create foreign table s.far partition of s.p for values in (2) server files options (filename '/nonexistent/far');
insert into s.p values (1, 'near');
-- @on greenplum
-- @primary
create external table s.located (id int, v text) location ('file://127.0.0.1/nonexistent/a,b', 'file://127.0.0.1/nonexistent/c')
    format 'csv' (delimiter ';' null 'it''s' header force not null v) encoding 'WIN1251'
    log errors segment reject limit 10 percent;
create external web table s.command (line text) execute E'false ''\\'' "$x"' on master format 'text' (delimiter 'off' escape 'off');
create external web table s.some (line text) execute 'false' on 1 format 'text' log errors persistently segment reject limit 5;
create writable external web table s.sink (id int, v text) execute 'false' format 'text' distributed by (v);
grant select on s.located to public;
comment on table s.located is 'never read';
create table s.p (id int, n int, r text) distributed by (id) partition by range (n) subpartition by list (r)
    subpartition template (values ('a,b'), subpartition "X y" values ('x')) (start (0) end (2) every (1));
insert into s.p values (1, 0, 'x');
create external web table s.cold (id int, n int, r text) execute 'false' on master format 'text';
alter table s.p alter partition for (rank(1)) exchange partition for ('a,b') with table s.cold without validation;
drop table s.cold;
create table s.q (like s.p) distributed by (id) partition by range (n) subpartition by list (r)
    subpartition template (subpartition "X y" values ('x')) (start (0) end (2) every (1));
create external web table s.cold (id int, n int, r text) execute 'false' format 'csv';
alter table s.q alter partition for (rank(2)) exchange partition "X y" with table s.cold without validation;
grant select on s.p to public;
-- @on all
-- @copy
-- @same
-- @primary
alter foreign table s.file options (set format 'text'), alter id options (drop force_not_null);
-- @copy
-- @same
