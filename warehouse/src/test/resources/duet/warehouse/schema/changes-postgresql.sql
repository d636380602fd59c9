alter event trigger watch enable;
select current_setting('server_version_num')::int >= 150000 as since_15 \gset
\if :since_15
revoke set on parameter log_statement from etl;
\endif
revoke execute on function pg_catalog.pg_reload_conf() from etl;
alter extension cube update;
