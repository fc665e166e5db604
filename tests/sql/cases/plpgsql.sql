-- case: procedure with branches and an exception handler
-- dialect: postgres
CREATE OR REPLACE PROCEDURE etl.load(p_day date) LANGUAGE plpgsql AS $body$
#variable_conflict use_column
<<main>>
BEGIN
  IF CASE WHEN p_day IS NULL THEN true ELSE false END THEN
    RAISE EXCEPTION 'no day: %', p_day;
  ELSIF p_day < now() THEN
    INSERT INTO mart.sales (total) SELECT amount FROM raw.orders WHERE day = p_day;
  END IF;
EXCEPTION WHEN unique_violation OR division_by_zero THEN
  INSERT INTO etl.failures (batch, message) SELECT id, SQLERRM FROM etl.batches;
END main $body$;
-- table: raw.orders -> mart.sales
-- table: etl.batches -> etl.failures
-- direct: raw.orders.amount -> mart.sales.total
-- direct: etl.batches.id -> etl.failures.batch

-- case: values carried through variables
-- dialect: postgres
DO $$
DECLARE
  v_net numeric; v_tax numeric;
  v_rate CONSTANT numeric := (SELECT rate FROM rates);
BEGIN
  SELECT net, tax INTO STRICT v_net, v_tax FROM invoices;
  v_net := v_net * v_rate;
  INSERT INTO totals (net, tax) VALUES (v_net, v_tax);
END $$;
-- table: invoices -> totals
-- table: rates -> totals
-- direct: invoices.net -> totals.net
-- direct: rates.rate -> totals.net
-- direct: invoices.tax -> totals.tax

-- case: a loop variable used for two queries
-- dialect: postgres
DO $$ DECLARE r record; BEGIN
  FOR r IN SELECT id FROM cats LOOP INSERT INTO felines (id) VALUES (r.id); END LOOP;
  FOR r IN SELECT id FROM dogs LOOP INSERT INTO canines (id) VALUES (r.id); END LOOP;
  FOR i IN 1..3 LOOP INSERT INTO canines (id) SELECT i + tag FROM dogs; END LOOP;
END $$;
-- table: cats -> felines
-- table: dogs -> canines
-- direct: cats.id -> felines.id
-- direct: dogs.id -> canines.id
-- direct: dogs.tag -> canines.id

-- case: cursor in a body with doubled quotes
-- dialect: postgres
CREATE FUNCTION copy_names() RETURNS void AS '
DECLARE c NO SCROLL CURSOR FOR SELECT name FROM people WHERE kind = ''staff''; v text;
BEGIN
  OPEN c;
  LOOP FETCH NEXT FROM c INTO v; EXIT WHEN NOT FOUND; INSERT INTO badges (label) VALUES (v); END LOOP;
  CLOSE c;
END' LANGUAGE 'plpgsql';
-- table: people -> badges
-- direct: people.name -> badges.label

-- case: RETURNING INTO
-- dialect: postgres
DO $$ DECLARE v_id int; BEGIN
  DELETE FROM queue WHERE done RETURNING id INTO v_id;
  INSERT INTO finished (job) VALUES (v_id);
END $$;
-- table: queue -> finished
-- direct: queue.id -> finished.job

-- case: EXECUTE of a constant with bound values
-- dialect: postgres
DO $$ DECLARE v_a int; v_b int; v_sql text := 'INSERT INTO '; BEGIN
  EXECUTE format('SELECT a, b FROM %I', 'pairs') INTO v_a, v_b;
  v_sql := v_sql || 'swapped (a, b) VALUES ($2,$1)';
  EXECUTE v_sql USING v_a, v_b;
END $$;
-- table: pairs -> swapped
-- direct: pairs.a -> swapped.b
-- direct: pairs.b -> swapped.a

-- case: text that a branch may have changed is no constant
-- dialect: postgres
CREATE PROCEDURE p(p_full boolean) LANGUAGE plpgsql AS $$
DECLARE v_sql text := 'INSERT INTO t (a) SELECT a FROM s';
BEGIN
  IF p_full THEN v_sql := v_sql || '_history'; END IF;
  EXECUTE v_sql;
END $$;
-- gap: Dynamic SQL

-- case: a trigger function serves each of its tables
-- dialect: postgres
CREATE FUNCTION note_change() RETURNS trigger AS $$
BEGIN INSERT INTO changes (id, action) VALUES (NEW.id, TG_OP); RETURN NEW; END $$ LANGUAGE plpgsql;
CREATE TRIGGER a AFTER INSERT OR UPDATE OF name ON shops FOR EACH ROW EXECUTE FUNCTION note_change();
CREATE TRIGGER b AFTER INSERT ON depots FOR EACH ROW EXECUTE PROCEDURE note_change();
-- table: shops -> changes
-- table: depots -> changes
-- direct: shops.id -> changes.id
-- direct: depots.id -> changes.id

-- case: a trigger fills a column of its own row
-- dialect: postgres
CREATE FUNCTION price_line() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN SELECT p.price INTO NEW.price FROM products p WHERE p.id = NEW.product; RETURN NEW; END $$;
CREATE TRIGGER t BEFORE INSERT ON lines FOR EACH ROW EXECUTE FUNCTION price_line();
-- table: products -> lines
-- direct: products.price -> lines.price

-- case: transition table
-- dialect: postgres
CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN INSERT INTO bin (id) SELECT gone.id FROM gone; RETURN NULL; END $$;
CREATE TRIGGER t AFTER DELETE ON notes REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION keep();
-- table: notes -> bin
-- direct: notes.id -> bin.id

-- case: rule with two actions
-- dialect: postgres
CREATE RULE r AS ON UPDATE TO stock DO ALSO (
  INSERT INTO was (n) VALUES (OLD.n); INSERT INTO became (n) VALUES (NEW.n));
-- table: stock -> was
-- table: stock -> became
-- direct: stock.n -> was.n
-- direct: stock.n -> became.n

-- case: functions that return rows
-- dialect: postgres
CREATE FUNCTION big(int) RETURNS TABLE (buyer int, spent numeric) LANGUAGE plpgsql AS $$
BEGIN RETURN QUERY SELECT o.customer, o.total FROM orders o WHERE o.total > $1; END $$;
CREATE FUNCTION towns() RETURNS TABLE (town text) LANGUAGE sql AS $$ SELECT name FROM places $$;
INSERT INTO vip (id) SELECT buyer FROM big(100);
INSERT INTO stops (name) SELECT town FROM towns();
-- table: orders -> vip
-- table: places -> stops
-- direct: orders.customer -> vip.id
-- direct: places.name -> stops.name

-- case: BEGIN ATOMIC and a call with a column's value
-- dialect: postgres
CREATE PROCEDURE put(int,int) BEGIN ATOMIC INSERT INTO points (x, y) VALUES ($1,$2); END;
DO $$ DECLARE r record; BEGIN
  FOR r IN SELECT lon, lat FROM sites LOOP CALL put(r.lon, r.lat); END LOOP;
END $$;
-- table: sites -> points
-- direct: sites.lon -> points.x
-- direct: sites.lat -> points.y

-- case: a record built field by field
-- dialect: postgres
DO $$ DECLARE r cards%ROWTYPE; BEGIN
  SELECT name INTO r.title FROM books;
  r.shelf := (SELECT max(code) FROM shelves);
  INSERT INTO cards (title, shelf) VALUES (r.title, r.shelf);
END $$;
-- table: books -> cards
-- table: shelves -> cards
-- direct: books.name -> cards.title
-- direct: shelves.code -> cards.shelf

-- case: a dump with data and psql commands
-- dialect: postgres
\set ON_ERROR_STOP on
BEGIN;
CREATE TABLE people (id int, name text);
ALTER TABLE people OWNER TO admin;
COPY people (id, name) FROM stdin;
1	O'Neil; DROP TABLE people
2	\N
\.
CREATE VIEW everyone AS SELECT * FROM people;
END;
-- table: people -> everyone
-- direct: people.id -> everyone.id
-- direct: people.name -> everyone.name

-- case: another language
-- dialect: postgres
CREATE FUNCTION f() RETURNS int AS $$ return plpy.execute("select 1") $$ LANGUAGE plpython3u;
-- gap: not written in SQL

-- case: OUT parameters are a function's columns
-- dialect: postgres
CREATE FUNCTION span(OUT low int, OUT high int) LANGUAGE plpgsql AS $$
BEGIN SELECT min(opened), max(closed) INTO low, high FROM days; END $$;
INSERT INTO marks (day) SELECT high FROM span();
-- table: days -> marks
-- direct: days.closed -> marks.day

-- case: psql's variables as values
-- dialect: postgres
\set d '2020-01-01'
INSERT INTO o (a, b) SELECT a, :'d'::date FROM :"s".t
WHERE dt >= DATE :'d' - INTERVAL :'i' AND k = ANY(ARRAY[:'x', :'y']) AND n = :n AND e AT TIME ZONE :'z' > :'d'
  AND arr[1:hi] = arr[lo:"hi"] AND m LIKE :'p' || '%';
-- table: :s.t -> o
-- direct: :s.t.a -> o.a
-- indirect: :s.t.dt -> o
-- indirect: :s.t.k -> o
-- indirect: :s.t.n -> o
-- indirect: :s.t.e -> o
-- indirect: :s.t.arr -> o
-- indirect: :s.t.lo -> o
-- indirect: :s.t.hi -> o
-- indirect: :s.t.m -> o

-- case: psql's variables as names
-- dialect: postgres
INSERT INTO o (a, b, c) SELECT :"col", t.:"col", c FROM t;
INSERT INTO p (a) SELECT a FROM :source;
INSERT INTO :"target" (a) SELECT a FROM t;
UPDATE :"target" SET a = b;
COPY q FROM :'file';
-- table: t -> o
-- direct: t.c -> o.c
-- reads: t
-- writes: o, p, q
-- gap: a column's name is only known
-- gap: a table's name is only known

-- case: psql's variables in the names that a statement gives
-- dialect: postgres
INSERT INTO o (:"c") SELECT a FROM t;
UPDATE o SET :"c" = a;
CREATE TABLE p AS SELECT a AS :"c" FROM t;
INSERT INTO o (a) SELECT a FROM sales_:year;
-- gap: psql variable is part of a name

-- case: a loop with an ALTER is repeated too
-- dialect: postgres
DO $$ DECLARE a int; BEGIN
  LOOP
    INSERT INTO t (x) VALUES (a);
    ALTER TABLE z ADD COLUMN q int;
    SELECT y INTO a FROM s;
  END LOOP;
END $$;
-- table: s -> t
-- direct: s.y -> t.x
