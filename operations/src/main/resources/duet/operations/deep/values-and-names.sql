-- @both
create schema s;
create type s.mood as enum ('sad', 'fine', 'a,"b"');
create type s.point as (x float8, m s.mood);
create domain s.positive as int check (value > 0);
-- @primary
create table s.extremes (id int, f8 float8, f4 real, n numeric, b bytea, i interval, x xml, t timestamptz, d date,
    moods s.mood[], points s.point[], p s.positive, j json, m money, txt text);
insert into s.extremes values
    (1, 1.7976931348623157e308, 3.4028234e38, 'NaN', '\x00ff5c0a', '-1 year +2 days -00:00:00.000001', 'a<b/>c',
     'infinity', '4713-01-01 BC', '{sad,NULL,"a,\"b\""}', array[(0.1::float8 + 0.2, 'fine')::s.point], 1, '{"a":  1}', 1.5,
     E'tab\tnew\nline\r\\.\n\\N'),
    (2, 2.2250738585072014e-308, '-Infinity', 1e-100, '', '178000000 years', ' text', '2026-10-25 01:30:00.123456+03', '-infinity',
     '{}', '[0:0]={NULL}', null, 'null', -3, ''),
    (3, 'NaN', '-0', null, null, null, null, null, null, null, null, null, null, null, '\.');
create table s.by_mood (m s.mood, id int);
insert into s.by_mood select (enum_range(null::s.mood))[g % 3 + 1], g from generate_series(1, 90) g;
create schema "odd. ""schema""";
create table "odd. ""schema"""."$(touch x) `y`; it's \ a {fn} ?" ("a ""b"" ?" serial primary key, "select" text default E'\\ '' ;', "%s" int);
insert into "odd. ""schema"""."$(touch x) `y`; it's \ a {fn} ?" default values;
create index "an USING index" on "odd. ""schema"""."$(touch x) `y`; it's \ a {fn} ?" ("%s") where "select" <> ' USING ';
comment on column "odd. ""schema"""."$(touch x) `y`; it's \ a {fn} ?"."%s" is E'two\nlines, a \\ and $$';
create table s."Продажи" as select 'я'::text as "ключ";
create table s."Case" as select 1 as a;
create table s."case" as select 2 as a;
create table s.a23456789012345678901234567890123456789012345678901234567890123 (id serial unique);
insert into s.a23456789012345678901234567890123456789012345678901234567890123 default values;
-- @copy
-- @same
