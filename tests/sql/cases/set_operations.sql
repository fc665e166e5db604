-- case: except only chooses rows
-- dialect: postgres
CREATE TABLE o AS
SELECT a FROM t EXCEPT SELECT b FROM u;
-- table: t -> o
-- table: u -> o
-- direct: t.a -> o.a
-- indirect: t.a -> o
-- indirect: u.b -> o

-- case: intersect
-- dialect: postgres
CREATE TABLE o AS
SELECT a FROM t INTERSECT SELECT b FROM u;
-- table: t -> o
-- table: u -> o
-- direct: t.a -> o.a
-- direct: u.b -> o.a

-- case: order of a union
-- dialect: postgres
CREATE TABLE o AS
(SELECT a, c FROM t) UNION ALL (SELECT b, d FROM u) ORDER BY 2;
-- table: t -> o
-- table: u -> o
-- direct: t.a -> o.a
-- direct: u.b -> o.a
-- direct: t.c -> o.c
-- direct: u.d -> o.c
-- indirect: t.c -> o
-- indirect: u.d -> o

-- case: unknown stars do not line up
-- dialect: postgres
CREATE TABLE o AS
SELECT a FROM (SELECT * FROM t UNION ALL SELECT * FROM u) x;
-- table: t -> o
-- table: u -> o
-- direct: t.a -> o.a
-- gap: set operation
