-- case: OUTPUT INTO
-- dialect: tsql
DELETE TOP (5) FROM port.calls OUTPUT deleted.ship INTO port.gone (ship) WHERE day < '2020' OPTION (MAXDOP 1)
-- table: port.calls -> port.gone
-- direct: port.calls.ship -> port.gone.ship

-- case: DELETE with both FROMs
-- dialect: tsql
DELETE FROM c FROM port.calls c JOIN port.banned b ON b.ship = c.ship
-- table: port.banned -> port.calls
-- writes: port.calls

-- case: composable MERGE
-- dialect: tsql
INSERT port.history (ship)
SELECT id FROM (
  MERGE port.ships WITH (HOLDLOCK) t USING raw.ships s ON s.id = t.id
  WHEN MATCHED THEN UPDATE SET name = s.name
  OUTPUT $action, s.id
) AS changes (what, id) WHERE what = 'UPDATE';
-- table: raw.ships -> port.ships
-- table: raw.ships -> port.history
-- table: port.ships -> port.history
-- direct: raw.ships.name -> port.ships.name
-- direct: raw.ships.id -> port.history.ship

-- case: MERGE from a join
-- dialect: tsql
MERGE port.fleet t USING raw.ships s JOIN raw.owners o ON o.ship = s.id ON t.ship = s.id
WHEN NOT MATCHED THEN INSERT (ship, owner) VALUES (s.id, o.name);
-- table: raw.ships -> port.fleet
-- table: raw.owners -> port.fleet
-- direct: raw.ships.id -> port.fleet.ship
-- direct: raw.owners.name -> port.fleet.owner

-- case: hints, a qualified column list, money and a string alias
-- dialect: tsql
INSERT port.fees WITH (TABLOCK) (f.amount, blob) SELECT 'Amount' = fee + $1.50, 0x FROM port.tariffs NOLOCK
-- table: port.tariffs -> port.fees
-- direct: port.tariffs.fee -> port.fees.amount

-- case: XML
-- dialect: tsql
WITH XMLNAMESPACES ('urn:cargo' AS c)
INSERT port.cargo (item) SELECT x.n.value('@name', 'varchar(20)')
FROM port.manifests m CROSS APPLY m.doc.nodes('/c:item') x(n)
-- table: port.manifests -> port.cargo
-- direct: port.manifests.doc -> port.cargo.item

-- case: CHANGETABLE
-- dialect: tsql
INSERT port.changed (ship) SELECT c.id FROM CHANGETABLE(CHANGES port.ships, 0) c
-- table: port.ships -> port.changed
-- direct: port.ships.id -> port.changed.ship

-- case: a staging table is renamed
-- dialect: tsql
SELECT name INTO port.ships_new FROM raw.ships
DROP TABLE port.ships
EXEC sp_rename 'port.ships_new', 'ships'
-- table: raw.ships -> port.ships
-- direct: raw.ships.name -> port.ships.name

-- case: SWITCH
-- dialect: tsql
CREATE TABLE stage.calls (ship int NOT NULL, CONSTRAINT pk PRIMARY KEY CLUSTERED (ship) WITH (PAD_INDEX = OFF) ON [PRIMARY]) ON months (ship)
ALTER TABLE stage.calls SWITCH TO port.calls PARTITION 3
-- table: stage.calls -> port.calls
-- direct: stage.calls.ship -> port.calls.ship

-- case: BULK INSERT
-- dialect: tsql
BULK INSERT raw.tides FROM '/data/tides.csv' WITH (FIRSTROW = 2, TABLOCK)
-- table: /data/tides.csv -> raw.tides

-- case: CREATE TABLE AS with options
-- dialect: tsql
CREATE TABLE port.wide WITH (DISTRIBUTION = HASH(id), HEAP) AS SELECT id FROM port.ships OPTION (LABEL = 'x')
-- table: port.ships -> port.wide
-- direct: port.ships.id -> port.wide.id

-- case: a linked server's query is a gap
-- dialect: tsql
INSERT port.ships (id) SELECT id FROM OPENQUERY(harbour, 'SELECT id FROM ships')
-- gap: OPENQUERY
-- writes: port.ships

-- case: a subquery named with an equals sign
-- dialect: tsql
SELECT top_fee = (SELECT MAX(fee) FROM port.tariffs) INTO port.caps
-- table: port.tariffs -> port.caps
-- direct: port.tariffs.fee -> port.caps.top_fee

-- case: a spatial type is not a column
-- dialect: tsql
INSERT port.zones (area) SELECT geography::Point(lat, lon, 4326).STBuffer(50) FROM port.buoys
-- table: port.buoys -> port.zones
-- direct: port.buoys.lat -> port.zones.area
-- direct: port.buoys.lon -> port.zones.area

-- case: names with parts left out
-- dialect: tsql
INSERT port.ships (name) SELECT name FROM harbour.fleet..ships UNION ALL SELECT name FROM sheet...ships
-- table: harbour.fleet.dbo.ships -> port.ships
-- table: sheet.ships -> port.ships
-- direct: harbour.fleet.dbo.ships.name -> port.ships.name
-- direct: sheet.ships.name -> port.ships.name
