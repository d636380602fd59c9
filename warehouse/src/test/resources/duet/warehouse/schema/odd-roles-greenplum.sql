create resource queue reports with (active_statements = 3, priority = low, memory_limit = '200MB');
create resource queue "Costly" with (max_cost = 1234.5, min_cost = 10, cost_overcommit = true);
alter resource queue pg_default with (active_statements = 25);
create resource group batch with (concurrency = 2, cpu_rate_limit = 10, memory_limit = 10);
alter resource group default_group set concurrency 19;
alter role etl resource queue reports;
alter role etl resource group batch;
alter role etl createexttable (type = 'readable', protocol = 'gpfdist') createexttable (type = 'writable', protocol = 'gpfdist')
    createexttable (type = 'readable', protocol = 'http');
alter role etl deny between day 'Sunday' time '01:30' and day 'Monday' time '02:00';
