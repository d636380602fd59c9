-- Two million rows, of which 95% share one distribution key.
create schema skew;
create table skew.t ${storage} as
select case when n % 20 = 0 then n else 0 end as customer, md5(n::text) as code, 1.25 * n as amount
from generate_series(1, 2000000) n [[distributed by (customer)]];
