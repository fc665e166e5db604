-- case: Snowflake procedure, where only a name after a colon is a variable
-- dialect: snowflake
CREATE PROCEDURE load(region STRING) RETURNS STRING LANGUAGE SQL EXECUTE AS CALLER AS $$
DECLARE
  total NUMBER DEFAULT 0;
BEGIN
  SELECT SUM(total) INTO :total FROM orders WHERE region = :region;
  LET doubled := total * 2;
  INSERT INTO sums (amount, region) SELECT :doubled, region FROM regions;
  RETURN 'done';
END;
$$;
-- table: orders -> sums
-- table: regions -> sums
-- direct: orders.total -> sums.amount
-- direct: regions.region -> sums.region

-- case: Snowflake result set and cursor
-- dialect: snowflake
EXECUTE IMMEDIATE $$
DECLARE
  found RESULTSET DEFAULT (SELECT id FROM users);
  c CURSOR FOR found;
BEGIN
  FOR r IN c DO
    LET v := r.id;
    INSERT INTO seen (id) VALUES (:v);
  END FOR;
END;
$$;
-- table: users -> seen
-- direct: users.id -> seen.id

-- case: Snowflake task
-- dialect: snowflake
CREATE TASK hourly WAREHOUSE = etl SCHEDULE = '60 MINUTE' WHEN SYSTEM$STREAM_HAS_DATA('s')
AS INSERT INTO clean (id) SELECT id FROM raw;
ALTER TASK hourly RESUME;
-- table: raw -> clean
-- direct: raw.id -> clean.id

-- case: Snowflake procedure in JavaScript
-- dialect: snowflake
CREATE PROCEDURE p() RETURNS STRING LANGUAGE JAVASCRIPT AS $$ snowflake.execute({sqlText: x}); $$;
-- gap: only known when the code runs

-- case: BigQuery script
-- dialect: bigquery
DECLARE low, high INT64;
SET (low, high) = (SELECT AS STRUCT MIN(id), MAX(seq) FROM shop.events);
BEGIN
  BEGIN TRANSACTION;
  WHILE low < high DO
    INSERT INTO shop.ranges (a, b) VALUES (low, high);
  END WHILE;
  FOR r IN (SELECT name FROM shop.users) DO INSERT INTO shop.names (n) VALUES (r.name); END FOR;
  COMMIT TRANSACTION;
EXCEPTION WHEN ERROR THEN
  ROLLBACK TRANSACTION;
END;
-- table: shop.events -> shop.ranges
-- table: shop.users -> shop.names
-- direct: shop.events.id -> shop.ranges.a
-- direct: shop.events.seq -> shop.ranges.b
-- direct: shop.users.name -> shop.names.n

-- case: BigQuery procedure and table function
-- dialect: bigquery
CREATE TABLE FUNCTION shop.since(d DATE) AS SELECT id FROM shop.orders WHERE day > d;
CREATE PROCEDURE `my-project.shop.load`(d DATE) OPTIONS (strict_mode = false)
BEGIN
  EXECUTE IMMEDIATE """INSERT INTO shop.fresh (id) SELECT id FROM shop.since(@d)""" USING d AS d;
END;
-- table: shop.orders -> shop.fresh
-- direct: shop.orders.id -> shop.fresh.id

-- case: Redshift procedure with a temporary table
-- dialect: redshift
CREATE PROCEDURE load() NONATOMIC AS $$
BEGIN
  SELECT id INTO TEMP picked FROM raw;
  INSERT INTO clean (id) SELECT id FROM picked;
END; $$ LANGUAGE plpgsql;
-- table: raw -> clean
-- direct: raw.id -> clean.id

-- case: Databricks compound statement
-- dialect: databricks
SET spark.sql.shuffle.partitions = 8;
BEGIN
  DECLARE top INT DEFAULT 0;
  SET top = (SELECT MAX(id) FROM events);
  FOR r AS SELECT name FROM users DO INSERT INTO marks (id, who) VALUES (top, r.name); END FOR;
END;
-- table: events -> marks
-- table: users -> marks
-- direct: events.id -> marks.id
-- direct: users.name -> marks.who
