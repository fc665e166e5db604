-- case: DECLARE, SET and SELECT carry values
-- dialect: tsql
DECLARE @base money = (SELECT MIN(fee) FROM port.tariffs), @extra money
SELECT TOP 1 @extra = amount FROM port.levies ORDER BY amount
SET @base += @extra
INSERT port.quotes (price) VALUES (@base)
-- table: port.tariffs -> port.quotes
-- table: port.levies -> port.quotes
-- direct: port.tariffs.fee -> port.quotes.price
-- direct: port.levies.amount -> port.quotes.price

-- case: a later assignment replaces an earlier one
-- dialect: tsql
DECLARE @n int
SELECT @n = fee FROM port.tariffs
SELECT @n = amount FROM port.levies
INSERT port.quotes (price) VALUES (@n)
-- table: port.levies -> port.quotes
-- direct: port.levies.amount -> port.quotes.price

-- case: either branch may give the value
-- dialect: tsql
DECLARE @n int
IF 1 = 1 SELECT @n = fee FROM port.tariffs ELSE SELECT @n = amount FROM port.levies
INSERT port.quotes (price) VALUES (@n)
-- table: port.tariffs -> port.quotes
-- table: port.levies -> port.quotes
-- direct: port.tariffs.fee -> port.quotes.price
-- direct: port.levies.amount -> port.quotes.price

-- case: cursor
-- dialect: tsql
DECLARE @id int, @tons int
DECLARE ships CURSOR LOCAL FOR SELECT id, weight FROM port.ships FOR UPDATE OF seen
OPEN ships
FETCH NEXT FROM ships INTO @id, @tons
WHILE @@FETCH_STATUS = 0 BEGIN
  INSERT port.loads (ship, tons) VALUES (@id, @tons)
  UPDATE port.ships SET seen = 1 WHERE CURRENT OF ships
  FETCH ships INTO @id, @tons
END
CLOSE ships DEALLOCATE ships
-- table: port.ships -> port.loads
-- direct: port.ships.id -> port.loads.ship
-- direct: port.ships.weight -> port.loads.tons

-- case: an INSERT with no list passes over identity and computed columns
-- dialect: tsql
DECLARE @work TABLE (n int IDENTITY(1, 1), twice AS n * 2, ship int, INDEX by_ship (ship))
INSERT @work SELECT id FROM port.ships
INSERT port.queue (place, ship) SELECT n, ship FROM @work
-- table: port.ships -> port.queue
-- direct: port.ships.id -> port.queue.ship

-- case: a temporary table gains a column
-- dialect: tsql
SELECT IDENTITY(int, 1, 1) AS n, id INTO #ships FROM port.ships (NOLOCK)
ALTER TABLE #ships ADD owner int NULL
UPDATE #ships SET owner = o.id FROM port.owners o WHERE o.ship = #ships.id
INSERT port.fleet (n, ship, owner) SELECT * FROM #ships
-- table: port.ships -> port.fleet
-- table: port.owners -> port.fleet
-- direct: port.ships.id -> port.fleet.ship
-- direct: port.owners.id -> port.fleet.owner

-- case: UPDATE assigns a variable
-- dialect: tsql
DECLARE @next int
UPDATE port.counters SET @next = last_no, used = 1
INSERT port.tickets (no) VALUES (@next)
-- table: port.counters -> port.tickets
-- direct: port.counters.last_no -> port.tickets.no
