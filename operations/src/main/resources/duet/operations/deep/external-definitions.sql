-- @on greenplum
-- @primary
-- Only their definitions travel, so none of these commands is ever run.
create schema s;
create external web table s.source (id int, v text) execute 'false' format 'csv' (delimiter ';') log errors segment reject limit 5;
create writable external web table s.keyed (id int, v text) execute 'false' format 'text' distributed by (v);
create writable external web table s.spread (id int, v text) execute 'false' format 'text';
-- @copy
-- @same
