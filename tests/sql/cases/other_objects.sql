-- case: USE DATABASE moves to the public schema
-- dialect: snowflake
USE DATABASE eu;
CREATE STAGE inbox URL = 's3://landing/eu';
COPY INTO orders FROM @public.inbox/2027/;
USE DATABASE us;
INSERT INTO totals (amount) SELECT amount FROM orders;
-- table: s3://landing/eu -> @eu.public.inbox
-- table: @eu.public.inbox -> eu.public.orders
-- table: us.public.orders -> us.public.totals
-- direct: us.public.orders.amount -> us.public.totals.amount

-- case: USE CATALOG moves to the default schema
-- dialect: databricks
USE CATALOG eu;
INSERT INTO t (a) SELECT a FROM raw.s;
-- table: eu.raw.s -> eu.default.t
-- direct: eu.raw.s.a -> eu.default.t.a

-- case: SET CATALOG
-- dialect: starrocks
SET CATALOG lake;
INSERT INTO dw.t (a) SELECT a FROM raw.s;
-- table: lake.raw.s -> lake.dw.t
-- direct: lake.raw.s.a -> lake.dw.t.a

-- case: Teradata's DATABASE
-- dialect: teradata
DATABASE eu;
INSERT INTO t (a) SELECT a FROM s;
-- table: eu.s -> eu.t
-- direct: eu.s.a -> eu.t.a

-- case: SET SCHEMA
-- dialect: postgres
SET SCHEMA 'eu';
INSERT INTO t (a) SELECT a FROM s;
-- table: eu.s -> eu.t
-- direct: eu.s.a -> eu.t.a

-- case: BigQuery's default dataset
-- dialect: bigquery
SET @@dataset_id = 'eu';
SET @@dataset_project_id = 'my-shop';
INSERT INTO t (a) SELECT a FROM s;
-- table: my-shop.eu.s -> my-shop.eu.t
-- direct: my-shop.eu.s.a -> my-shop.eu.t.a

-- case: a view with TO, in no given dialect
CREATE MATERIALIZED VIEW a.v REFRESH AFTER 1 DAY DEPENDS ON a.w TO a.t AS SELECT x FROM a.s;
-- table: a.s -> a.v
-- table: a.v -> a.t
-- direct: a.s.x -> a.v.x
-- direct: a.v.x -> a.t.x

-- case: Distributed and Buffer
-- dialect: clickhouse
CREATE TABLE a.local (x Int8) ENGINE = MergeTree ORDER BY x;
CREATE TABLE a.every ON CLUSTER c AS a.local ENGINE = Distributed('{cluster}', currentDatabase(), 'local', rand());
CREATE TABLE a.waiting AS a.local ENGINE = Buffer(a, local, 1, 10, 100, 1, 10, 1, 10);
-- table: a.local -> a.every
-- table: a.waiting -> a.local
-- direct: a.local.x -> a.every.x
-- direct: a.waiting.x -> a.local.x

-- case: Merge
-- dialect: clickhouse
CREATE TABLE a.log_eu (x Int8) ENGINE = Log;
CREATE TABLE a.other (x Int8) ENGINE = Log;
CREATE TABLE a.log_all (x Int8) ENGINE = Merge(a, '^log_');
CREATE TABLE a.pair (x Int8) ENGINE = Merge('b', '^(one|two)$');
-- table: a.log_eu -> a.log_all
-- table: b.one -> a.pair
-- table: b.two -> a.pair
-- direct: a.log_eu.x -> a.log_all.x
-- direct: b.one.x -> a.pair.x
-- direct: b.two.x -> a.pair.x
-- gap: fits a pattern

-- case: dictionaries
-- dialect: clickhouse
CREATE DICTIONARY a.d (x Int8) PRIMARY KEY x SOURCE(CLICKHOUSE(TABLE 's' DB 'b')) LAYOUT(FLAT()) LIFETIME(300);
CREATE DICTIONARY a.q (x Int8) PRIMARY KEY x SOURCE(CLICKHOUSE(QUERY 'SELECT y AS x FROM b.r')) LAYOUT(FLAT()) LIFETIME(300);
CREATE TABLE a.t (x Int8) ENGINE = Dictionary(a.d);
-- table: b.s -> a.d
-- table: b.r -> a.q
-- table: a.d -> a.t
-- direct: b.s.x -> a.d.x
-- direct: b.r.y -> a.q.x
-- direct: a.d.x -> a.t.x

-- case: engines over other systems
-- dialect: clickhouse
CREATE TABLE k (x Int8) ENGINE = Kafka SETTINGS kafka_broker_list = 'b:9092', kafka_topic_list = 'one, two';
CREATE TABLE f (x Int8) ENGINE = S3('https://files/x.csv', 'key', 'secret', 'CSV');
CREATE TABLE m (x Int8) ENGINE = MySQL('h:3306', 'shop', 'orders', 'user', 'secret');
CREATE TABLE r (x Int8) ENGINE = RabbitMQ SETTINGS rabbitmq_exchange_name = 'e';
-- table: KAFKA.one -> k
-- table: KAFKA.two -> k
-- table: https://files/x.csv -> f
-- table: shop.orders -> m
-- direct: KAFKA.one.x -> k.x
-- direct: KAFKA.two.x -> k.x
-- direct: https://files/x.csv.x -> f.x
-- direct: shop.orders.x -> m.x
-- gap: rabbitmq engine

-- case: MODIFY QUERY
-- dialect: clickhouse
ALTER TABLE a.v MODIFY QUERY SELECT x FROM a.s;
-- table: a.s -> a.v
-- direct: a.s.x -> a.v.x

-- case: dropping an old shard keeps the new one
-- dialect: bigquery
CREATE TABLE w.v_20270102 AS SELECT a FROM w.s_12345678;
DROP TABLE w.v_20260102;
INSERT INTO `w.t$__UNPARTITIONED__` (a) SELECT a FROM `w.v_2027*`;
-- table: w.s_12345678 -> w.v_*
-- table: w.v_* -> w.t
-- direct: w.s_12345678.a -> w.v_*.a
-- direct: w.v_*.a -> w.t.a

-- case: a stage's new URL, a pipe and an external table
-- dialect: snowflake
ALTER STAGE raw.inbox SET URL = 's3://landing/new';
CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO raw.t FROM @raw.inbox/x;
CREATE EXTERNAL TABLE raw.e LOCATION = @raw.inbox/y/ FILE_FORMAT = (TYPE = PARQUET);
-- table: s3://landing/new -> @raw.inbox
-- table: @raw.inbox -> raw.t
-- table: @raw.inbox -> raw.e

-- case: a T-SQL external table
-- dialect: tsql
CREATE EXTERNAL TABLE dbo.e (a int) WITH (LOCATION = '/orders/', DATA_SOURCE = lake, FILE_FORMAT = f);
-- table: /orders -> dbo.e

-- case: a new location
-- dialect: hive
ALTER TABLE t SET LOCATION 's3://lake/t';
ALTER TABLE u ADD PARTITION (d = 1) LOCATION 's3://lake/u';
-- table: s3://lake/t -> t
-- table: s3://lake/u -> u

-- case: RENAME without COLUMN renames a column
-- dialect: postgres
CREATE TABLE s (a int);
ALTER TABLE s RENAME a TO b;
CREATE TABLE t AS SELECT * FROM s;
-- table: s -> t
-- direct: s.b -> t.b

-- case: an index makes no table
-- dialect: generic
ALTER INDEX a RENAME TO b;
RENAME INDEX b TO c;
-- writes:

-- case: sp_rename of what is no table
-- dialect: tsql
CREATE TABLE dbo.s (a int CONSTRAINT positive CHECK (a > 0));
EXEC sp_rename 'dbo.positive', 'above_zero';
EXEC sp_rename N'[dbo].[PK__s__3213E83F]', N'key_of_s', N'OBJECT';
EXEC sp_rename 'dbo.s.a', 'b';
SELECT * INTO dbo.t FROM dbo.s;
-- table: dbo.s -> dbo.t
-- direct: dbo.s.b -> dbo.t.b

-- case: StarRocks loads and unloads
-- dialect: starrocks
INSERT INTO FILES ("format" = "csv", "path" = "s3://out/a(1)") SELECT a FROM dw.s;
EXPORT TABLE dw.s TO "s3://out/b" WITH BROKER;
SELECT a FROM dw.s INTO OUTFILE "s3://out/c" FORMAT AS PARQUET;
LOAD LABEL dw.l (DATA INFILE("s3://in/a", "s3://in/b") INTO TABLE t) WITH BROKER;
CREATE ROUTINE LOAD dw.job ON u FROM KAFKA ("kafka_broker_list" = "b:9092", "kafka_topic" = "clicks");
-- table: dw.s -> s3://out/a(1)
-- table: dw.s -> s3://out/b
-- table: dw.s -> s3://out/c
-- table: s3://in/a -> dw.t
-- table: s3://in/b -> dw.t
-- table: KAFKA.clicks -> dw.u
-- direct: dw.s.a -> s3://out/a(1).a
-- direct: dw.s.a -> s3://out/c.a

-- case: REPLACE COLUMNS keeps the partition columns
-- dialect: hive
CREATE TABLE s (a int, b int) PARTITIONED BY (day string);
ALTER TABLE s REPLACE COLUMNS (c int);
CREATE TABLE t AS SELECT * FROM s;
-- table: s -> t
-- direct: s.c -> t.c
-- direct: s.day -> t.day

-- case: Hive's names for values that have none
-- dialect: hive
CREATE TABLE m AS SELECT a, sum(b) FROM s GROUP BY a;
CREATE TEMPORARY TABLE tmp AS SELECT `_c1` + 1 FROM m;
CREATE TABLE t AS SELECT q.`_c0` AS total FROM (SELECT max(`_c0`) FROM tmp) q;
-- table: s -> m
-- table: m -> t
-- direct: s.a -> m.a
-- direct: s.b -> m._c1
-- direct: m._c1 -> t.total

-- case: a wildcard reads the tables that fit it
-- dialect: bigquery
CREATE TABLE w.sales_eu (a INT64);
CREATE TABLE w.costs (a INT64);
INSERT INTO w.t (a) SELECT a FROM `w.sales_*`;
-- table: w.sales_eu -> w.t
-- table: w.sales_* -> w.t
-- direct: w.sales_eu.a -> w.t.a
-- direct: w.sales_*.a -> w.t.a
