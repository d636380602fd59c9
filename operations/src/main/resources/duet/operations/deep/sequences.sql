-- @primary
create schema s;
create sequence s.free increment by -2 minvalue -99 maxvalue 5 start with 3 cache 1 cycle;
create table s.t (id serial, big bigserial, n int default nextval('s.free'));
create table s.borrower (id int default nextval('s.t_id_seq'));
insert into s.t select from generate_series(1, 3);
comment on sequence s.t_id_seq is 'numbers';
-- @copy s.free | s.t | s.borrower
-- @same
-- @primary
-- The table is rebuilt, and the other's default must survive that.
alter table s.t drop big, add note text;
alter sequence s.t_id_seq minvalue 1000 start with 1000 restart;
alter sequence s.free owned by s.t.n;
insert into s.t default values;
-- @copy s.t
-- @same
-- @primary
alter sequence s.t_id_seq owned by s.borrower.id;
-- @copy s.borrower | s.t
-- @same
