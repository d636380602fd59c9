-- 100,000 rows of 201 columns.
create schema wide;
do $$ begin
    execute 'create table wide.t ${storage} as select n as id, '
        || (select string_agg(format('(n::bigint * %1$s) %% 99991 as a%1$s, ''code '' || (n + %1$s) %% 977 as b%1$s', c), ', ') from generate_series(1, 100) c)
        || ' from generate_series(1, 100000) n [[distributed by (id)]]';
end $$;
