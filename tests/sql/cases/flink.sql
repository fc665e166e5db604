-- case: connector tables, a window and a statement set
CREATE TEMPORARY TABLE clicks (
  page STRING, tags MAP<STRING, ARRAY<STRING>>, ts TIMESTAMP(3) METADATA FROM 'timestamp',
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'kafka', 'pattern' = '\');
CREATE TABLE counts (
  seen AS PROCTIME(), part INT METADATA VIRTUAL, minute_start TIMESTAMP(3), n BIGINT,
  PRIMARY KEY (minute_start) NOT ENFORCED
) WITH ('connector' = 'jdbc');
EXECUTE STATEMENT SET BEGIN
INSERT INTO counts SELECT window_start, COUNT(page)
FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start;
INSERT INTO archive SELECT * FROM clicks;
END;
-- table: clicks -> counts
-- table: clicks -> archive
-- direct: clicks.ts -> counts.minute_start
-- direct: clicks.page -> counts.n
-- direct: clicks.page -> archive.page
-- direct: clicks.tags -> archive.tags
-- direct: clicks.ts -> archive.ts

-- case: a temporal join keeps its alias
-- dialect: flink
INSERT INTO priced SELECT r.rate FROM orders o
JOIN rates FOR SYSTEM_TIME AS OF o.order_time AS r ON o.currency = r.currency;
-- table: orders -> priced
-- table: rates -> priced
-- direct: rates.rate -> priced.rate

-- case: a table like another
-- dialect: flink
CREATE TABLE a (x INT) WITH ('connector' = 'kafka');
CREATE TABLE b (y INT) WITH ('connector' = 'jdbc') LIKE a (EXCLUDING OPTIONS);
INSERT INTO b SELECT p, q FROM s;
-- table: a -> b
-- table: s -> b
-- direct: s.p -> b.x
-- direct: s.q -> b.y
