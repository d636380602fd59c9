-- Four million accounts in a heap, with a key and one more index.
create schema churn;
create table churn.accounts (
    id bigint, holder text, contact text, tier char(2), balance numeric(15,2), rating float8,
    opened timestamp, touched timestamp, street text
) [[distributed by (id)]];
insert into churn.accounts
select n, md5(n::text), left(md5('c' || n), 12) || '@example.org', substr('AAABBA', 1 + 2 * (n % 3), 2), 100000 * random(), random(),
       timestamp '2019-06-01' + n * interval '29 s', null, n % 991 || ' ' || left(md5('s' || n % 50000), 14) || ' Avenue'
from generate_series(1, 4000000) n;
alter table churn.accounts add primary key (id);
create index on churn.accounts (contact);
analyze churn.accounts;
