-- case: star passes a name through
-- dialect: postgres
CREATE TABLE o AS
SELECT a FROM (SELECT * FROM ((SELECT * FROM t)) x) y;
-- table: t -> o
-- direct: t.a -> o.a

-- case: column alias list
-- dialect: postgres
CREATE TABLE o AS
SELECT p, b FROM (SELECT a, b FROM t) x (p);
-- table: t -> o
-- direct: t.a -> o.p
-- direct: t.b -> o.b

-- case: alias list over unknown columns
-- dialect: postgres
CREATE TABLE o AS
SELECT p FROM t x (p);
-- table: t -> o
-- gap: rename are unknown

-- case: values
-- dialect: postgres
CREATE TABLE o AS
SELECT v.n, t.a FROM t JOIN (VALUES (1, 'x')) v (k, n) ON v.k = t.k;
-- table: t -> o
-- direct: t.a -> o.a
-- indirect: t.k -> o

-- case: scalar subquery
-- dialect: postgres
CREATE TABLE o AS
SELECT (SELECT max(b) + t.a FROM u WHERE u.k = t.k) AS m FROM t;
-- table: t -> o
-- table: u -> o
-- direct: u.b -> o.m
-- direct: t.a -> o.m
-- indirect: u.k -> o
-- indirect: t.k -> o

-- case: exists and in
-- dialect: postgres
CREATE TABLE o AS
SELECT a FROM t WHERE EXISTS (SELECT * FROM u WHERE u.k = t.k) AND b IN (SELECT c FROM v);
-- table: t -> o
-- table: u -> o
-- table: v -> o
-- direct: t.a -> o.a
-- indirect: u.k -> o
-- indirect: t.k -> o
-- indirect: t.b -> o
-- indirect: v.c -> o

-- case: bare names that may correlate
-- dialect: postgres
CREATE TABLE o AS
SELECT a FROM t WHERE EXISTS (SELECT 1 FROM u WHERE uk = tk);
-- table: t -> o
-- table: u -> o
-- direct: t.a -> o.a
-- indirect:
-- gap: may belong to the subquery

-- case: lateral subquery
-- dialect: postgres
CREATE TABLE o AS
SELECT l.s FROM t, LATERAL (SELECT t.a + u.b AS s FROM u) l;
-- table: t -> o
-- table: u -> o
-- direct: t.a -> o.s
-- direct: u.b -> o.s

-- case: unused cte
-- dialect: postgres
CREATE TABLE o AS
WITH idle AS (SELECT x FROM u, v) SELECT a FROM t;
-- table: t -> o
-- direct: t.a -> o.a

-- case: cte named like the table it reads
-- dialect: snowflake
CREATE TABLE o AS
WITH t AS (SELECT b AS a FROM t) SELECT a FROM t;
-- table: t -> o
-- direct: t.b -> o.a

-- case: recursion moves origins between columns
-- dialect: postgres
CREATE TABLE o AS
WITH RECURSIVE r (a, b, c) AS (SELECT x, y, z FROM t UNION ALL SELECT b, c, a FROM r) SELECT a FROM r;
-- table: t -> o
-- direct: t.x -> o.a
-- direct: t.y -> o.a
-- direct: t.z -> o.a

-- case: scalar with
-- dialect: clickhouse
CREATE TABLE o AS
WITH (SELECT max(b) FROM u) AS top SELECT a / top AS r FROM t;
-- table: t -> o
-- table: u -> o
-- direct: t.a -> o.r
-- direct: u.b -> o.r
