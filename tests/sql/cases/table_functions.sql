-- case: lateral views in a chain
-- dialect: hive
CREATE TABLE o AS
SELECT b, y FROM t LATERAL VIEW explode(a) p AS x LATERAL VIEW OUTER posexplode(x.l) q AS i, y;
-- table: t -> o
-- direct: t.b -> o.b
-- direct: t.a -> o.y

-- case: lateral view before a join
-- dialect: spark
CREATE TABLE o AS
SELECT x, u.b FROM t LATERAL VIEW explode(t.a) p AS x JOIN u ON u.k = p.x;
-- table: t -> o
-- table: u -> o
-- direct: t.a -> o.x
-- direct: u.b -> o.b

-- case: explode in the select list
-- dialect: spark
CREATE TABLE o AS
SELECT explode(m) AS (k, v) FROM t;
-- table: t -> o
-- direct: t.m -> o.k
-- direct: t.m -> o.v

-- case: flatten
-- dialect: snowflake
CREATE TABLE o AS
SELECT b, f.value:x AS x, g.index AS i FROM t, LATERAL FLATTEN(input => t.a) f, TABLE(FLATTEN(c)) g;
-- table: t -> o
-- direct: t.b -> o.b
-- direct: t.a -> o.x
-- direct: t.c -> o.i

-- case: unnest with offset
-- dialect: bigquery
CREATE TABLE o AS
SELECT b, x.f, n FROM t, UNNEST(a) x WITH OFFSET n;
-- table: t -> o
-- direct: t.b -> o.b
-- direct: t.a -> o.f
-- direct: t.a -> o.n

-- case: implicit unnest
-- dialect: bigquery
CREATE TABLE o AS
SELECT x.f FROM d.t AS t, t.a AS x;
-- table: d.t -> o
-- direct: d.t.a -> o.f

-- case: implicit unnest in redshift
-- dialect: redshift
CREATE TABLE o AS
SELECT x.f FROM t AS r, r.a AS x;
-- table: t -> o
-- direct: t.a -> o.f

-- case: unnest without an alias
-- dialect: bigquery
-- given: t(a)
CREATE TABLE o AS
SELECT f FROM t, UNNEST(a);
-- table: t -> o
-- direct: t.a -> o.f

-- case: unnest in a subquery
-- dialect: bigquery
CREATE TABLE o AS
SELECT ARRAY(SELECT x FROM UNNEST(a) x WHERE x > 0) AS l, (SELECT p.v FROM UNNEST(b) p) AS v FROM t;
-- table: t -> o
-- direct: t.a -> o.l
-- direct: t.b -> o.v

-- case: unnest two arrays
-- dialect: trino
CREATE TABLE o AS
SELECT x, y FROM t CROSS JOIN UNNEST(a, b) WITH ORDINALITY AS z (x, y, n);
-- table: t -> o
-- direct: t.a -> o.x
-- direct: t.b -> o.y

-- case: functions named by their alias
-- dialect: postgres
CREATE TABLE o AS
SELECT g, e ->> 'k' AS k, b FROM t, generate_series(1, t.n) g, jsonb_array_elements(t.j) e;
-- table: t -> o
-- direct: t.n -> o.g
-- direct: t.j -> o.k
-- direct: t.b -> o.b

-- case: apply values
-- dialect: tsql
CREATE VIEW o AS
SELECT v.x FROM t CROSS APPLY (VALUES (a), (b)) v (x);
-- table: t -> o
-- direct: t.a -> o.x
-- direct: t.b -> o.x

-- case: openjson
-- dialect: tsql
CREATE VIEW o AS
SELECT x, b, s.value FROM t OUTER APPLY OPENJSON(t.j) WITH (x INT '$.x') CROSS APPLY STRING_SPLIT(t.c, ',') s;
-- table: t -> o
-- direct: t.j -> o.x
-- direct: t.b -> o.b
-- direct: t.c -> o.value

-- case: xml methods
-- dialect: tsql
CREATE VIEW o AS
SELECT n.c.value('@a', 'int') AS x, e.value('.', 'int') AS y FROM t CROSS APPLY t.d.nodes('/r') n (c);
-- table: t -> o
-- direct: t.d -> o.x
-- direct: t.e -> o.y

-- case: function that is not defined
-- dialect: tsql
CREATE VIEW o AS
SELECT t.a, f.x FROM t CROSS APPLY dbo.prices(t.k) f;
-- table: t -> o
-- direct: t.a -> o.a
-- gap: dbo.prices

-- case: json_table
-- dialect: mysql
CREATE TABLE o AS
SELECT j.x, b FROM t, JSON_TABLE(t.d, '$[*]' COLUMNS (x INT PATH '$.x')) j;
-- table: t -> o
-- direct: t.d -> o.x
-- direct: t.b -> o.b

-- case: array join
-- dialect: clickhouse
CREATE TABLE o AS
SELECT e, b FROM t ARRAY JOIN a AS e, b;
-- table: t -> o
-- direct: t.a -> o.e
-- direct: t.b -> o.b

-- case: table named by a constant
-- dialect: snowflake
CREATE TABLE o AS
SELECT a FROM IDENTIFIER('d.t');
-- table: d.t -> o
-- direct: d.t.a -> o.a

-- case: file reader
-- dialect: duckdb
CREATE TABLE o AS
SELECT a FROM read_parquet('s3://b/p.parquet');
-- table: s3://b/p.parquet -> o
-- direct: s3://b/p.parquet.a -> o.a

-- case: an array unnested with its position
-- dialect: redshift
CREATE TABLE o AS SELECT e.a, i, id FROM t x, x.items e AT i
-- table: t -> o
-- direct: t.items -> o.a
-- direct: t.items -> o.i
-- direct: t.id -> o.id

-- case: the elements of a collection column
-- dialect: oracle
INSERT INTO o SELECT id, column_value AS v FROM t, TABLE(t.phones)
-- table: t -> o
-- direct: t.id -> o.id
-- direct: t.phones -> o.v
