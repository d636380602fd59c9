create resource queue reports with (active_statements = 3, priority = low);
create resource group batch with (concurrency = 2, cpu_rate_limit = 10, memory_limit = 10);
alter role etl resource queue reports;
alter role etl resource group batch;
alter role etl createexttable (type = 'readable', protocol = 'gpfdist');
alter role etl deny day 'Sunday';

create function mart.fetch_rows() returns int language internal stable as 'pg_backend_pid';
create function "Схема $(x)"."Send"() returns int language internal stable as 'pg_backend_pid';
create trusted protocol feed (readfunc = mart.fetch_rows, writefunc = "Схема $(x)"."Send");
create trusted protocol "Odd feed" (readfunc = mart.fetch_rows);
grant select, insert on protocol feed to etl;
grant select on protocol feed to analysts with grant option;
alter protocol "Odd feed" owner to analysts;
