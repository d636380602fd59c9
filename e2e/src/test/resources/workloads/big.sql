-- One fact table of 4 million rows, some 670 MB as text.
create schema big;
create table big.lineitem (
    order_id bigint, part_id int, supplier_id int, line int,
    quantity numeric(15,2), price numeric(15,2), discount numeric(15,2), tax numeric(15,2),
    returned char(1), status char(1), shipped date, promised date, loaded timestamp,
    handling text, carrier text, remark varchar(60), share float8
) [[with (appendonly = true, orientation = column, compresstype = zstd) distributed by (order_id)]];
insert into big.lineitem
select n / 4, 200000 * random(), 10000 * random(), 1 + n % 4,
       floor(51 * random()), 100000 * random(), random() / 10, random() / 12,
       substr('ANR', 1 + floor(3 * random())::int, 1), substr('OF', 1 + floor(2 * random())::int, 1),
       date '2021-01-01' + floor(2000 * random())::int, date '2021-01-01' + floor(2000 * random())::int,
       timestamp '2026-01-01' + n * interval '1370 ms',
       split_part('HAND OVER IN PERSON,CASH ON ARRIVAL,NONE,RETURN TO SENDER', ',', 1 + floor(4 * random())::int),
       split_part('AIR,RAIL,SHIP,TRUCK,POST', ',', 1 + floor(5 * random())::int),
       left(md5(n::text), 8) || split_part(' put in the porch, taken in by the concierge, kept at the branch', ',', 1 + floor(3 * random())::int),
       random()
from generate_series(1, 4000000) n;
analyze big.lineitem;
