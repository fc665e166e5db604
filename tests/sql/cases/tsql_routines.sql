-- case: control flow without semicolons
-- dialect: tsql
CREATE PROCEDURE etl.load_berths @day date AS
SET NOCOUNT ON
BEGIN TRY
  BEGIN TRAN
  IF @day IS NULL
    INSERT port.berths (code) SELECT code FROM raw.berths
  ELSE BEGIN
    WHILE 1 = 1 BEGIN
      UPDATE TOP (500) b SET depth += s.silt FROM port.berths b WITH (ROWLOCK) JOIN raw.surveys s ON s.code = b.code
      IF @@ROWCOUNT = 0 BREAK
    END
  END
  COMMIT
END TRY
BEGIN CATCH
  ROLLBACK
  GOTO failed
END CATCH
RETURN 0
failed:
INSERT port.faults (code) SELECT code FROM raw.rejects
GO
-- table: raw.berths -> port.berths
-- table: raw.surveys -> port.berths
-- table: raw.rejects -> port.faults
-- direct: raw.berths.code -> port.berths.code
-- direct: raw.surveys.silt -> port.berths.depth
-- direct: raw.rejects.code -> port.faults.code

-- case: GO is not an alias
-- dialect: tsql
ALTER VIEW port.deep (berth) WITH SCHEMABINDING AS SELECT code FROM port.berths
GO
SELECT berth INTO port.copy FROM port.deep
GO
-- table: port.berths -> port.deep
-- table: port.deep -> port.copy
-- direct: port.berths.code -> port.deep.berth
-- direct: port.deep.berth -> port.copy.berth

-- case: sqlcmd variables
-- dialect: tsql
:setvar Landing raw
:on error exit
INSERT port.ships (name) SELECT name FROM $(Landing).ships
INSERT port.ships (name) SELECT name FROM [$(Other)].dbo.ships
-- table: raw.ships -> port.ships
-- table: $(other).dbo.ships -> port.ships
-- direct: raw.ships.name -> port.ships.name
-- direct: $(other).dbo.ships.name -> port.ships.name

-- case: inline function
-- dialect: tsql
CREATE FUNCTION port.moored (@day date) RETURNS TABLE AS
RETURN WITH c AS (SELECT ship FROM port.calls WHERE day = @day) SELECT ship FROM c
GO
INSERT port.today (ship) SELECT m.ship FROM port.moored(GETDATE()) m
-- table: port.calls -> port.today
-- direct: port.calls.ship -> port.today.ship

-- case: multi-statement function
-- dialect: tsql
CREATE FUNCTION port.heavy () RETURNS @found TABLE (ship int PRIMARY KEY, tons int) AS
BEGIN
  INSERT @found SELECT id, weight FROM port.ships
  RETURN
END
GO
INSERT port.watch (tons) SELECT tons FROM port.heavy()
-- table: port.ships -> port.watch
-- direct: port.ships.weight -> port.watch.tons

-- case: scalar function
-- dialect: tsql
CREATE FUNCTION port.top_fee () RETURNS money AS
BEGIN
  DECLARE @fee money
  SELECT @fee = MAX(fee) FROM port.tariffs
  RETURN @fee
END
GO
INSERT port.caps (fee) VALUES (port.top_fee())
-- table: port.tariffs -> port.caps
-- direct: port.tariffs.fee -> port.caps.fee

-- case: trigger
-- dialect: tsql
CREATE TRIGGER port.track ON port.ships AFTER INSERT, UPDATE AS
IF UPDATE(flag)
  INSERT port.flags (ship, flag) SELECT id, flag FROM inserted
-- table: port.ships -> port.flags
-- direct: port.ships.id -> port.flags.ship
-- direct: port.ships.flag -> port.flags.flag

-- case: INSERT EXEC takes a procedure's rows
-- dialect: tsql
CREATE PROC port.list_pilots AS SELECT name FROM port.pilots
GO
INSERT port.roster (pilot) EXEC port.list_pilots
-- table: port.pilots -> port.roster
-- direct: port.pilots.name -> port.roster.pilot

-- case: a table-valued parameter of a known type
-- dialect: tsql
CREATE TYPE port.id_list AS TABLE (id int)
GO
CREATE PROC port.ban @ids port.id_list READONLY AS
INSERT port.banned (ship) SELECT id FROM @ids
GO
DECLARE @late port.id_list
INSERT @late SELECT ship FROM port.debts
EXEC port.ban @ids = @late
-- table: port.debts -> port.banned
-- direct: port.debts.ship -> port.banned.ship
