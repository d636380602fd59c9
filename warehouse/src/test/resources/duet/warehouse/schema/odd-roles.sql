create role etl login createdb password 'secret' connection limit 5;
create role "Odd; ""role""" noinherit createrole;
create role boss superuser replication login;
