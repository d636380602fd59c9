create resource queue reports with (active_statements = 3, priority = low);
create resource group batch with (concurrency = 2, cpu_rate_limit = 10, memory_limit = 10);
alter role etl resource queue reports;
alter role etl resource group batch;
alter role etl createexttable (type = 'readable', protocol = 'gpfdist');
alter role etl deny day 'Sunday';
