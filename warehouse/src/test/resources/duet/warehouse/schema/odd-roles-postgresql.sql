alter role boss bypassrls;
select current_setting('server_version_num')::int >= 150000 as has_parameter_privileges \gset
\if :has_parameter_privileges
grant set on parameter log_statement to etl with grant option;
grant alter system on parameter work_mem to public;
grant all on parameter "app.mode" to "Odd; ""role""";
\endif
