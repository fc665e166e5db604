-- case: exclude and rename
-- dialect: snowflake
-- given: t(a, b, c)
CREATE TABLE o AS
SELECT t.* EXCLUDE a RENAME b AS x FROM t;
-- table: t -> o
-- direct: t.b -> o.x
-- direct: t.c -> o.c

-- case: rename swaps two names
-- dialect: duckdb
-- given: t(a, b)
CREATE TABLE o AS
SELECT * RENAME (a AS b, b AS a) FROM t;
-- table: t -> o
-- direct: t.a -> o.b
-- direct: t.b -> o.a

-- case: ilike
-- dialect: snowflake
-- given: t(a_id, b)
CREATE TABLE o AS
SELECT * ILIKE '%id' FROM t;
-- table: t -> o
-- direct: t.a_id -> o.a_id

-- case: except settles a bare name
-- dialect: bigquery
CREATE TABLE o AS
SELECT a FROM (SELECT t.* EXCEPT (a), u.* FROM t, u);
-- table: t -> o
-- table: u -> o
-- direct: u.a -> o.a

-- case: replace over unknown columns
-- dialect: bigquery
CREATE TABLE o AS
SELECT a, c FROM (SELECT * REPLACE (b AS a) FROM t);
-- table: t -> o
-- direct: t.b -> o.a
-- direct: t.c -> o.c

-- case: struct star
-- dialect: spark
-- given: t(s)
CREATE TABLE o AS
SELECT f FROM (SELECT s.* FROM t);
-- table: t -> o
-- direct: t.s -> o.f

-- case: columns by pattern
-- dialect: duckdb
-- given: t(a1, a2, b)
CREATE TABLE o AS
SELECT COLUMNS('^a.*') FROM t;
-- table: t -> o
-- direct: t.a1 -> o.a1
-- direct: t.a2 -> o.a2

-- case: whole row
-- dialect: postgres
-- given: t(a, b)
CREATE TABLE o AS
SELECT to_jsonb(r) AS j FROM t r;
-- table: t -> o
-- direct: t.a -> o.j
-- direct: t.b -> o.j

-- case: whole row of unknown columns
-- dialect: postgres
CREATE TABLE o AS
SELECT to_jsonb(r) AS j FROM t r;
-- table: t -> o
-- gap: columns are unknown

-- case: a quoted pattern for all columns but some
-- dialect: hive
-- given: t(a, b, ds)
INSERT INTO o SELECT t.`(ds|b)?+.+` FROM t
-- table: t -> o
-- direct: t.a -> o.a

-- case: SELECT AS VALUE of a struct makes its fields the columns
-- dialect: bigquery
CREATE TABLE d.o AS SELECT AS VALUE STRUCT(a, b AS c) FROM d.t
-- table: d.t -> d.o
-- direct: d.t.a -> d.o.a
-- direct: d.t.b -> d.o.c

-- case: a table's own name as its row
-- dialect: postgres
INSERT INTO o (a, b, c, d) SELECT row_to_json(t), json_agg(t), to_jsonb(t), upper(t) FROM t;
-- table: t -> o
-- direct: t.t -> o.d
-- gap: * reads t

-- case: a table's own name as its row in BigQuery
-- dialect: bigquery
INSERT INTO o (a, b) SELECT TO_JSON_STRING(t), TO_JSON(t) FROM d.t;
-- table: d.t -> o
-- gap: * reads d.t
