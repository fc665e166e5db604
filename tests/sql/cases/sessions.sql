-- What carries over from one statement to another.

-- case: cached table and temporary view
-- dialect: spark
CACHE TABLE c AS SELECT a FROM s; CREATE TEMP VIEW v AS SELECT a AS b FROM c; INSERT INTO t SELECT * FROM v;
-- table: s -> t
-- direct: s.a -> t.b

-- case: temporary copy of an unknown table
-- dialect: postgres
CREATE TEMP TABLE c AS SELECT * FROM s; INSERT INTO t (a) SELECT x FROM c;
-- table: s -> t
-- direct: s.x -> t.a

-- case: a temporary table is emptied and used again
-- dialect: tsql
CREATE TABLE #w (a INT); INSERT INTO #w SELECT x FROM s; INSERT INTO t (a) SELECT a FROM #w;
DELETE FROM #w; INSERT INTO #w SELECT y FROM r; INSERT INTO u (a) SELECT a FROM #w;
-- table: s -> t
-- table: r -> u
-- direct: s.x -> t.a
-- direct: r.y -> u.a

-- case: updated table variable
-- dialect: tsql
DECLARE @w TABLE (k INT, a INT); INSERT INTO @w (k) SELECT k FROM s;
UPDATE w SET a = r.y FROM @w w JOIN r ON r.k = w.k; INSERT INTO t (a) SELECT a FROM @w;
-- table: s -> t
-- table: r -> t
-- direct: r.y -> t.a

-- case: dropped staging table
-- dialect: mysql
CREATE TABLE stage (a INT); INSERT INTO stage SELECT x FROM s; INSERT INTO t SELECT * FROM stage; DROP TABLE stage;
-- table: s -> t
-- direct: s.x -> t.a
-- writes: t

-- case: a table that is dropped before it is made lasts
-- dialect: mysql
DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT a FROM s;
-- table: s -> t
-- direct: s.a -> t.a

-- case: staging table made like its target
-- dialect: mysql
CREATE TABLE t_new LIKE t; INSERT INTO t_new (a) SELECT x FROM s;
RENAME TABLE t TO t_old, t_new TO t; DROP TABLE t_old;
-- table: s -> t
-- direct: s.x -> t.a

-- case: sp_rename
-- dialect: tsql
SELECT a INTO dbo.next FROM s; DROP TABLE dbo.t; EXEC sp_rename 'dbo.next', 't';
-- table: s -> dbo.t
-- direct: s.a -> dbo.t.a

-- case: views defined later
-- dialect: postgres
CREATE VIEW c AS SELECT * FROM b; CREATE VIEW b AS SELECT * FROM a; CREATE TABLE a (x INT);
-- table: b -> c
-- table: a -> b
-- direct: b.x -> c.x
-- direct: a.x -> b.x

-- case: a short name that fits two tables
-- dialect: postgres
-- given: m.s(a)
-- given: n.s(b)
CREATE TABLE t AS SELECT * FROM s;
-- table: s -> t
-- gap: columns of s are unknown

-- case: a source is not its own target under a shorter name
-- dialect: postgres
CREATE TABLE mart.s AS SELECT x AS y FROM s;
-- table: s -> mart.s
-- direct: s.x -> mart.s.y

-- case: a count through a variable
-- dialect: tsql
DECLARE @n INT, @m INT; SELECT @n = COUNT(*) FROM s; SELECT @m = MAX(x) FROM r; INSERT INTO t (n, m) VALUES (@n, @m);
-- table: s -> t
-- table: r -> t
-- direct: r.x -> t.m

-- case: arguments and output parameters
-- dialect: tsql
CREATE PROCEDURE keep @v INT, @got INT OUTPUT AS BEGIN INSERT INTO log (v) VALUES (@v); SELECT @got = y FROM r; END
GO
CREATE PROCEDURE main AS BEGIN
DECLARE @a INT, @b INT; SELECT @a = x FROM s; EXEC keep @a, @got = @b OUTPUT; INSERT INTO t (b) VALUES (@b);
END
-- table: s -> log
-- table: r -> t
-- direct: s.x -> log.v
-- direct: r.y -> t.b

-- case: result rows, the caller's temporary table and recursion
-- dialect: tsql
CREATE PROCEDURE main AS BEGIN SELECT x INTO #w FROM s; INSERT INTO t (a) EXEC give; END
GO
CREATE PROCEDURE give AS BEGIN SELECT x FROM #w; EXEC give; END
-- table: s -> t
-- direct: s.x -> t.a

-- case: table-valued function
-- dialect: tsql
CREATE FUNCTION dbo.f (@k INT) RETURNS TABLE AS RETURN (SELECT x FROM s WHERE k = @k)
GO
INSERT INTO t SELECT * FROM dbo.f(1);
-- table: s -> t
-- direct: s.x -> t.x

-- case: trigger
-- dialect: tsql
CREATE TRIGGER g ON s AFTER INSERT AS INSERT INTO t (a) SELECT i.x FROM inserted i;
-- table: s -> t
-- direct: s.x -> t.a

-- case: output into
-- dialect: tsql
DELETE FROM s OUTPUT deleted.x INTO t (a);
-- table: s -> t
-- direct: s.x -> t.a

-- case: staging table with and without the default schema
-- dialect: tsql
SELECT x INTO dbo.stage FROM s; INSERT INTO t (a) SELECT x FROM stage; DROP TABLE stage;
-- table: s -> t
-- direct: s.x -> t.a

-- case: temporary table by its full name
-- dialect: snowflake
USE d.m; CREATE TEMP TABLE w AS SELECT x FROM s; INSERT INTO t (a) SELECT x FROM d.m.w;
-- table: d.m.s -> d.m.t
-- direct: d.m.s.x -> d.m.t.a

-- case: session variable
-- dialect: snowflake
SET top = (SELECT MAX(x) FROM s); INSERT INTO t (a) VALUES ($top);
-- table: s -> t
-- direct: s.x -> t.a

-- case: an unknown star into a temporary table is not matched by name
-- dialect: tsql
CREATE TABLE #w (a INT); INSERT INTO #w SELECT * FROM s; INSERT INTO t (b) SELECT a FROM #w;
-- table: s -> t
-- gap: columns of s are unknown

-- case: a variable ends with its block
-- dialect: postgres
DO $$ DECLARE x int; BEGIN x := 1; END $$;
INSERT INTO t (a) SELECT x FROM s;
-- table: s -> t
-- direct: s.x -> t.a
