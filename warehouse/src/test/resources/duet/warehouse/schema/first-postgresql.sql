select current_setting('server_version_num')::int >= 140000 as since_14, current_setting('server_version_num')::int >= 150000 as since_15 \gset
\if :since_14
create procedure mart.load(n int) language sql begin atomic select 1; select case when n > 0 then 2 end; end;
\endif
create function mart.on_ddl() returns event_trigger language plpgsql as 'begin end';
create event trigger watch on ddl_command_end execute function mart.on_ddl();
alter event trigger watch disable;
grant pg_read_all_stats to analysts;
\if :since_15
grant set on parameter log_statement to etl;
\endif
grant execute on function pg_catalog.pg_reload_conf() to etl;
create extension cube version '1.2';
