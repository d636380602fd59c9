create schema mart;
create table mart.sales as
  select n as id, n % 500 as customer, date '2026-01-01' + n % 365 as day, n % 9973 / 100.0 as amount
  from generate_series(1, 300000) n;
select duet.enqueue('mart.sales', 'first load');

create table mart.customers as select distinct customer as id, 'customer ' || customer as name from mart.sales;
create table mart.revenue as select customer, sum(amount) as amount from mart.sales group by customer;
select duet.enqueue_group(array['mart.customers', 'mart.revenue'], 'first load');

alter table mart.sales add column refunded boolean;
update mart.sales set refunded = true where id % 1000 = 0;
select duet.enqueue('mart.sales', 'nightly');

select duet.open_run('orders');
create table mart.orders as select n as id, n % 500 as customer from generate_series(1, 1000) n;
select duet.enqueue('mart.orders', 'orders');
create table mart.order_lines as select id as order_id, line from mart.orders, generate_series(1, 3) line;
select duet.enqueue('mart.order_lines', 'orders');

select duet.close_run('orders');

create table mart.notes as select 1 as id, 'call customer 7'::text as note;
