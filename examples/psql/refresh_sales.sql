-- Run with: psql -v ON_ERROR_STOP=1 -v run=nightly-2027-01-03 -f refresh_sales.sql
begin;
truncate mart.sales;
insert into mart.sales select * from staging.sales;
-- The request commits with the rows, or not at all.
select duet.enqueue('mart.sales', :'run');
commit;
