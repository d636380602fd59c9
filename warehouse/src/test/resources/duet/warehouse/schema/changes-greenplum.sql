alter resource queue reports with (active_statements = -1, max_cost = 1000, priority = high);
alter resource queue pg_default with (active_statements = 25);
alter resource group batch set concurrency 4;
alter resource group default_group set concurrency 19;
alter role etl resource queue none;
alter role etl nocreateexttable (type = 'readable', protocol = 'gpfdist');
alter role etl drop deny for day 'Sunday';
alter role etl deny day 'Monday';
