-- case: pivot
-- dialect: tsql
CREATE VIEW o AS
SELECT * FROM (SELECT k, m, a FROM t) s PIVOT (SUM(a) FOR m IN ([x], [y])) p;
-- table: t -> o
-- direct: t.k -> o.k
-- direct: t.a -> o.x
-- direct: t.a -> o.y
-- indirect: t.k -> o
-- indirect: t.m -> o.x
-- indirect: t.m -> o.y

-- case: pivot with two aggregates
-- dialect: spark
-- given: t(k, m, a, b)
CREATE TABLE o AS
SELECT * FROM t PIVOT (sum(a) s, max(b) h FOR m IN ('x' AS x));
-- table: t -> o
-- direct: t.k -> o.k
-- direct: t.a -> o.x_s
-- direct: t.b -> o.x_h

-- case: pivot with an alias list
-- dialect: snowflake
-- given: t(k, m, a)
CREATE TABLE o AS
SELECT * FROM t PIVOT (sum(a) FOR m IN ('x', 'y')) p (i, x, y);
-- table: t -> o
-- direct: t.k -> o.i
-- direct: t.a -> o.x
-- direct: t.a -> o.y

-- case: pivot statement
-- dialect: duckdb
CREATE TABLE o AS
SELECT * FROM (PIVOT t ON m IN ('x') USING sum(a) GROUP BY k);
-- table: t -> o
-- direct: t.k -> o.k
-- direct: t.a -> o.x

-- case: unpivot
-- dialect: tsql
CREATE VIEW o AS
SELECT k, n, v FROM t UNPIVOT (v FOR n IN (a, b)) u;
-- table: t -> o
-- direct: t.k -> o.k
-- direct: t.a -> o.v
-- direct: t.b -> o.v

-- case: unpivot pairs
-- dialect: oracle
CREATE TABLE o AS
SELECT x, y FROM t UNPIVOT ((x, y) FOR n IN ((a, b) AS 'p', (c, d) AS 'q'));
-- table: t -> o
-- direct: t.a -> o.x
-- direct: t.c -> o.x
-- direct: t.b -> o.y
-- direct: t.d -> o.y

-- case: unpivot statement
-- dialect: duckdb
-- given: t(k, a, b)
CREATE TABLE o AS
SELECT * FROM (UNPIVOT t ON a, b INTO NAME n VALUE v);
-- table: t -> o
-- direct: t.k -> o.k
-- direct: t.a -> o.v
-- direct: t.b -> o.v

-- case: match_recognize
-- dialect: snowflake
CREATE TABLE o AS
SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY d MEASURES FIRST(up.a) AS f PATTERN (up+) DEFINE up AS b > 0);
-- table: t -> o
-- direct: t.k -> o.k
-- direct: t.a -> o.f
-- indirect: t.k -> o
-- indirect: t.d -> o
-- indirect: t.b -> o
