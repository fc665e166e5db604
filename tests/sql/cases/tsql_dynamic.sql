-- case: EXEC of joined constants
-- dialect: tsql
EXEC ('INSERT port.ships (name) ' + 'SELECT name FROM raw.ships WHERE flag = ''NO'' ')
-- table: raw.ships -> port.ships
-- direct: raw.ships.name -> port.ships.name

-- case: a variable built from constants, either way through a branch
-- dialect: tsql
DECLARE @sql nvarchar(max) = N'INSERT port.ships (name) SELECT name FROM '
IF @old = 1 SET @sql += N'raw.old_ships' ELSE SET @sql += N'raw.' + QUOTENAME('ships')
EXEC sys.sp_executesql @sql
-- table: raw.ships -> port.ships
-- table: raw.old_ships -> port.ships
-- direct: raw.ships.name -> port.ships.name
-- direct: raw.old_ships.name -> port.ships.name

-- case: sp_executesql passes values both ways
-- dialect: tsql
DECLARE @fee money, @total money
SELECT @fee = fee FROM port.tariffs
EXEC sp_executesql N'SELECT @sum = SUM(tons) * @rate FROM port.loads', N'@rate money, @sum money OUTPUT', @fee, @sum = @total OUTPUT
INSERT port.bills (total) VALUES (@total)
-- table: port.tariffs -> port.bills
-- table: port.loads -> port.bills
-- direct: port.tariffs.fee -> port.bills.total
-- direct: port.loads.tons -> port.bills.total

-- case: INSERT EXEC of a constant
-- dialect: tsql
INSERT port.roster (pilot) EXEC ('IF EXISTS (SELECT ship FROM port.calls) SELECT name FROM port.pilots')
-- table: port.pilots -> port.roster
-- direct: port.pilots.name -> port.roster.pilot

-- case: text from a parameter is a gap, and the target is kept
-- dialect: tsql
CREATE PROC port.fill @source sysname AS
INSERT port.roster (pilot) EXEC ('SELECT name FROM ' + @source)
-- gap: Dynamic SQL
-- writes: port.roster

-- case: text that grows in a loop is a gap
-- dialect: tsql
DECLARE @sql varchar(max) = 'INSERT port.ships (name) SELECT name FROM raw.ships'
WHILE @more = 1 SET @sql += '_old'
EXEC (@sql)
-- gap: Dynamic SQL
