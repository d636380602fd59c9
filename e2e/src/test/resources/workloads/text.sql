-- 4,000 documents of 66 kB, with characters that COPY escapes.
create schema text;
create table text.t as
select n as id, (select string_agg(md5((n + g)::text), E'\n') from generate_series(1, 2000) g) as body
from generate_series(1, 4000) n [[distributed by (id)]];
