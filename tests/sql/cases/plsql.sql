-- case: SQL*Plus script
-- dialect: oracle
SET SERVEROUTPUT ON
PROMPT Loading today's rows
@@settings.sql
CREATE OR REPLACE PROCEDURE load_pay (p_year IN NUMBER) AUTHID DEFINER IS
  v_total staff.pay%TYPE;
  e_none EXCEPTION;
  PRAGMA EXCEPTION_INIT(e_none, -20001);
BEGIN
  SELECT SUM(pay) INTO v_total FROM staff WHERE year = p_year;
  INSERT INTO payroll (total) VALUES (v_total) LOG ERRORS INTO bad_pay ('x') REJECT LIMIT UNLIMITED;
  dbms_output.put_line('rows: ' || SQL%ROWCOUNT);
  COMMIT;
EXCEPTION WHEN OTHERS THEN ROLLBACK; RAISE;
END load_pay;
/
SHOW ERRORS
EXEC load_pay(2020)
INSERT INTO copies (total) SELECT total FROM payroll
/
EXIT
-- table: staff -> payroll
-- table: payroll -> copies
-- direct: staff.pay -> payroll.total
-- direct: payroll.total -> copies.total

-- case: package with a shared cursor and a private procedure
-- dialect: oracle
CREATE PACKAGE billing AS PROCEDURE run; END billing;
/
CREATE PACKAGE BODY billing AS
  CURSOR c_due (p_day DATE) IS SELECT id, amount FROM invoices WHERE due < p_day;
  PROCEDURE remind (p_id NUMBER, p_sum NUMBER) IS
  BEGIN INSERT INTO reminders (invoice, owed) VALUES (p_id, p_sum); END;
  PROCEDURE run IS
  BEGIN
    FOR r IN c_due(SYSDATE) LOOP remind(p_sum => r.amount, p_id => r.id); END LOOP;
  END run;
END billing;
/
-- table: invoices -> reminders
-- direct: invoices.id -> reminders.invoice
-- direct: invoices.amount -> reminders.owed

-- case: nested function
-- dialect: oracle
CREATE PROCEDURE outer_one IS
  v_rate NUMBER;
  FUNCTION top_rate RETURN NUMBER IS v NUMBER; BEGIN SELECT MAX(rate) INTO v FROM rates; RETURN v; END;
BEGIN
  v_rate := top_rate();
  UPDATE loans SET rate = v_rate;
END;
-- table: rates -> loans
-- direct: rates.rate -> loans.rate

-- case: BULK COLLECT and FORALL
-- dialect: oracle
DECLARE
  TYPE t_line IS RECORD (code NUMBER, label VARCHAR2(30));
  TYPE t_lines IS TABLE OF t_line INDEX BY PLS_INTEGER;
  l_lines t_lines;
  CURSOR c IS SELECT id, name FROM parts;
BEGIN
  OPEN c;
  LOOP
    FETCH c BULK COLLECT INTO l_lines LIMIT 500;
    EXIT WHEN l_lines.COUNT = 0;
    FORALL i IN 1..l_lines.COUNT SAVE EXCEPTIONS
      INSERT INTO catalogue (code, label) VALUES (l_lines(i).code, l_lines(i).label);
  END LOOP;
END;
-- table: parts -> catalogue
-- direct: parts.id -> catalogue.code
-- direct: parts.name -> catalogue.label

-- case: a whole record is inserted
-- dialect: oracle
-- given: parts(id, name)
-- given: old_parts(code, label)
DECLARE r parts%ROWTYPE;
BEGIN SELECT * INTO r FROM parts WHERE ROWNUM = 1; INSERT INTO old_parts VALUES r; END;
-- table: parts -> old_parts
-- direct: parts.id -> old_parts.code
-- direct: parts.name -> old_parts.label

-- case: WHERE CURRENT OF
-- dialect: oracle
DECLARE CURSOR c IS SELECT b.amount FROM staff s JOIN bonuses b ON b.id = s.id FOR UPDATE OF s.pay;
BEGIN FOR r IN c LOOP UPDATE staff SET pay = r.amount WHERE CURRENT OF c; END LOOP; END;
-- table: bonuses -> staff
-- direct: bonuses.amount -> staff.pay

-- case: EXECUTE IMMEDIATE
-- dialect: oracle
CREATE PROCEDURE p (p_table VARCHAR2) IS v NUMBER;
BEGIN
  EXECUTE IMMEDIATE q'[SELECT MAX(id) FROM events WHERE kind = 'sale']' INTO v;
  EXECUTE IMMEDIATE 'INSERT INTO marks (last_id) ' || 'VALUES (:1)' USING v;
  EXECUTE IMMEDIATE 'DELETE FROM ' || p_table;
END;
-- table: events -> marks
-- direct: events.id -> marks.last_id
-- gap: Dynamic SQL

-- case: trigger with renamed rows
-- dialect: oracle
CREATE TRIGGER pay_log AFTER UPDATE OF pay ON hr.staff REFERENCING NEW AS n FOR EACH ROW WHEN (n.pay > 0)
BEGIN
  IF UPDATING THEN INSERT INTO pay_history (was, became) VALUES (:OLD.pay, :n.pay); END IF;
END;
-- table: hr.staff -> pay_history
-- direct: hr.staff.pay -> pay_history.was
-- direct: hr.staff.pay -> pay_history.became

-- case: compound trigger
-- dialect: oracle
CREATE TRIGGER t FOR INSERT ON visits COMPOUND TRIGGER
  v_last NUMBER;
  AFTER EACH ROW IS BEGIN v_last := :NEW.id; END AFTER EACH ROW;
  AFTER STATEMENT IS BEGIN INSERT INTO marks (id) VALUES (v_last); END AFTER STATEMENT;
END t;
-- table: visits -> marks
-- direct: visits.id -> marks.id

-- case: storage clauses do not hide columns or a query
-- dialect: oracle
CREATE TABLE sales (id NUMBER(*,0) NOT NULL ENABLE, sold DATE, CONSTRAINT pk PRIMARY KEY (id) USING INDEX)
  PCTFREE 10 STORAGE (INITIAL 64K) TABLESPACE users;
CREATE MATERIALIZED VIEW recent BUILD IMMEDIATE REFRESH FAST ON COMMIT AS SELECT * FROM sales;
CREATE OR REPLACE FORCE EDITIONABLE VIEW ids (n) AS SELECT id FROM sales WITH READ ONLY;
-- table: sales -> recent
-- table: sales -> ids
-- direct: sales.id -> recent.id
-- direct: sales.sold -> recent.sold
-- direct: sales.id -> ids.n

-- case: wrapped body
-- dialect: oracle
CREATE PACKAGE BODY secret wrapped
a000000 abcd
/
-- gap: cannot be read

-- case: a package's variable is no column, and ends with its package
-- dialect: oracle
CREATE PACKAGE a AS rate NUMBER := 2; END;
/
CREATE PACKAGE BODY a AS
  PROCEDURE p IS BEGIN INSERT INTO t (x) SELECT net * rate FROM s; END;
END;
/
INSERT INTO u (x) SELECT rate FROM s;
-- table: s -> t
-- table: s -> u
-- direct: s.net -> t.x
-- direct: s.rate -> u.x

-- case: another package's constant
-- dialect: oracle
CREATE PACKAGE settings AS vat CONSTANT NUMBER := 1.2; END;
/
DECLARE v NUMBER;
BEGIN SELECT net INTO v FROM s; v := v * settings.vat; INSERT INTO t (gross) VALUES (v); END;
-- table: s -> t
-- direct: s.net -> t.gross

-- case: SET ROW
-- dialect: oracle
-- given: t(code, label)
BEGIN FOR r IN (SELECT id, name FROM s) LOOP UPDATE t SET ROW = r WHERE code = r.id; END LOOP; END;
-- table: s -> t
-- direct: s.id -> t.code
-- direct: s.name -> t.label

-- case: a package variable that another routine fills is a gap
-- dialect: oracle
CREATE PACKAGE BODY p AS
  g NUMBER; rate NUMBER := 2; own NUMBER;
  PROCEDURE b IS BEGIN INSERT INTO t (y) VALUES (g); END;
  PROCEDURE a IS BEGIN SELECT x, x INTO p.g, own FROM s; END;
  PROCEDURE c IS BEGIN own := 1; INSERT INTO u (y) SELECT z * rate + own FROM r; END;
END;
/
-- table: r -> u
-- direct: r.z -> u.y
-- gap: The package variable g gets its value in another routine
