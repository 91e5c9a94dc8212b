create table if not exists product (
  id bigint primary key, name varchar(200) not null, stock int not null, version bigint not null);
create table if not exists purchase (
  id uuid primary key, customer varchar(200) not null, product_id bigint not null, quantity int not null);
alter table purchase add column if not exists charge_id uuid;
create table if not exists charge (id uuid primary key, purchase_id uuid not null);
alter table charge add column if not exists refunded boolean not null default false;
create table if not exists shipment (id uuid primary key, purchase_id uuid not null);
create table if not exists customer (
  id uuid primary key, name varchar(200) not null, tax_number varchar(40) not null unique);
create table if not exists task (
  id uuid primary key, title varchar(200) not null, state varchar(10) not null,
  due timestamp with time zone, follows uuid, version bigint not null);

insert into product select 1, 'Coffee', 100, 0 where not exists (select 1 from product);
