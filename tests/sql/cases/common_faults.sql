-- Faults that users of lineage tools often meet.

-- case: cte-shadows-table
-- dialect: snowflake
CREATE TABLE port.voyages (voyage_id INT, tonnage INT);
CREATE TABLE port.sailings (sailing_no INT, gross_tons INT);
CREATE TABLE mart.voyage_load AS
WITH voyages AS (SELECT sailing_no AS voyage_id, gross_tons AS tonnage FROM port.sailings),
relay AS (SELECT * FROM voyages)
SELECT r.voyage_id, r.tonnage AS actual_tons, p.tonnage AS planned_tons
FROM relay r JOIN port.voyages p ON p.voyage_id = r.voyage_id;
-- table: port.sailings -> mart.voyage_load
-- table: port.voyages -> mart.voyage_load
-- direct: port.sailings.gross_tons -> mart.voyage_load.actual_tons
-- direct: port.sailings.sailing_no -> mart.voyage_load.voyage_id
-- direct: port.voyages.tonnage -> mart.voyage_load.planned_tons

-- case: temp-table-chain
-- dialect: snowflake
CREATE TABLE farm.harvests (plot_id INT, kilos INT);
CREATE TABLE farm.plots (plot_id INT, hectares INT);
CREATE TABLE mart.plot_yield (plot INT, kilos_per_ha FLOAT);
CREATE TEMPORARY TABLE picked AS SELECT plot_id, SUM(kilos) AS picked_kilos FROM farm.harvests GROUP BY plot_id;
CREATE TEMPORARY TABLE rated AS
SELECT k.plot_id, k.picked_kilos / p.hectares AS density FROM picked k JOIN farm.plots p ON p.plot_id = k.plot_id;
INSERT INTO mart.plot_yield SELECT * FROM rated;
-- table: farm.harvests -> mart.plot_yield
-- table: farm.plots -> mart.plot_yield
-- direct: farm.harvests.kilos -> mart.plot_yield.kilos_per_ha
-- direct: farm.harvests.plot_id -> mart.plot_yield.plot
-- direct: farm.plots.hectares -> mart.plot_yield.kilos_per_ha

-- case: merge-union-source
-- dialect: snowflake
CREATE TABLE till.shop_stock (sku INT, units INT);
CREATE TABLE till.depot_stock (item INT, crates INT);
CREATE TABLE mart.stock (sku INT, on_hand INT);
MERGE INTO mart.stock d
USING (SELECT sku, SUM(units) AS total
       FROM (SELECT * FROM till.shop_stock UNION ALL SELECT * FROM till.depot_stock) b GROUP BY sku) n
ON d.sku = n.sku
WHEN MATCHED THEN UPDATE SET on_hand = n.total
WHEN NOT MATCHED THEN INSERT (on_hand, sku) VALUES (n.total, n.sku);
-- table: till.depot_stock -> mart.stock
-- table: till.shop_stock -> mart.stock
-- direct: till.depot_stock.crates -> mart.stock.on_hand
-- direct: till.depot_stock.item -> mart.stock.sku
-- direct: till.shop_stock.sku -> mart.stock.sku
-- direct: till.shop_stock.units -> mart.stock.on_hand

-- case: update-alias-target
-- dialect: tsql
CREATE TABLE lib.loans (loan_id INT, branch_id INT, branch_label VARCHAR(40));
CREATE TABLE lib.branches (branch_id INT, title VARCHAR(40));
UPDATE l SET l.branch_label = b.title
FROM lib.branches AS b JOIN lib.loans AS l ON l.branch_id = b.branch_id;
-- table: lib.branches -> lib.loans
-- direct: lib.branches.title -> lib.loans.branch_label

-- case: update-set-subquery
-- dialect: postgres
CREATE TABLE rail.trains (train_id INT, worst_delay INT);
CREATE TABLE rail.stops (train_id INT, late_by INT);
UPDATE rail.trains t SET worst_delay = (SELECT MAX(s.late_by) FROM rail.stops s WHERE s.train_id = t.train_id);
-- table: rail.stops -> rail.trains
-- direct: rail.stops.late_by -> rail.trains.worst_delay

-- case: lateral-view-explode
-- dialect: hive
CREATE TABLE cook.recipes (recipe_id INT, spice_csv STRING);
CREATE TABLE mart.recipe_spices (recipe_id INT, spice STRING);
INSERT OVERWRITE TABLE mart.recipe_spices
SELECT r.recipe_id, upper(x.one_spice)
FROM (SELECT recipe_id, split(spice_csv, ',') AS spices FROM cook.recipes) r
LATERAL VIEW explode(r.spices) x AS one_spice;
-- table: cook.recipes -> mart.recipe_spices
-- direct: cook.recipes.recipe_id -> mart.recipe_spices.recipe_id
-- direct: cook.recipes.spice_csv -> mart.recipe_spices.spice

-- case: struct-field-as-qualifier
-- dialect: spark
CREATE TABLE lab.samples (sample_id INT, dims STRUCT<width: DOUBLE, height: DOUBLE>, width DOUBLE);
CREATE TABLE mart.sample_area AS SELECT sample_id, dims.width * dims.height AS area FROM lab.samples;
-- table: lab.samples -> mart.sample_area
-- direct: lab.samples.dims -> mart.sample_area.area
-- direct: lab.samples.sample_id -> mart.sample_area.sample_id

-- case: pivot-in-cte
-- dialect: duckdb
CREATE TABLE club.games (squad VARCHAR, outcome VARCHAR, venue VARCHAR);
CREATE TABLE mart.squad_record AS
WITH tally AS (
  SELECT * FROM (SELECT squad, outcome FROM club.games) PIVOT (COUNT(outcome) FOR outcome IN ('won', 'lost'))
)
SELECT tally.squad, tally.won AS wins, tally.lost AS losses FROM tally;
-- table: club.games -> mart.squad_record
-- direct: club.games.outcome -> mart.squad_record.losses
-- direct: club.games.outcome -> mart.squad_record.wins
-- direct: club.games.squad -> mart.squad_record.squad

-- case: star-except-replace
-- dialect: bigquery
CREATE TABLE inn.guests (guest_id INT64, passport STRING, bill NUMERIC, fx_rate NUMERIC);
CREATE TABLE mart.guests_safe AS SELECT * EXCEPT (passport, fx_rate) REPLACE (bill * fx_rate AS bill) FROM inn.guests;
-- table: inn.guests -> mart.guests_safe
-- direct: inn.guests.bill -> mart.guests_safe.bill
-- direct: inn.guests.fx_rate -> mart.guests_safe.bill
-- direct: inn.guests.guest_id -> mart.guests_safe.guest_id

-- case: lateral-column-alias
-- dialect: redshift
CREATE TABLE cab.rides (km INT, per_km INT, tip INT);
CREATE TABLE mart.ride_totals AS
SELECT q.charged FROM (SELECT km * per_km AS fare, fare + tip AS charged FROM cab.rides) q;
-- table: cab.rides -> mart.ride_totals
-- direct: cab.rides.km -> mart.ride_totals.charged
-- direct: cab.rides.per_km -> mart.ride_totals.charged
-- direct: cab.rides.tip -> mart.ride_totals.charged

-- case: recursive-cte-no-keyword
-- dialect: snowflake
CREATE TABLE plant.products (product_id INT, product_name VARCHAR);
CREATE TABLE plant.parts (part_id INT, fits_into INT, part_name VARCHAR);
CREATE TABLE mart.assembly AS
WITH walk (node, trail) AS (
  SELECT product_id, product_name FROM plant.products
  UNION ALL
  SELECT p.part_id, w.trail || '/' || p.part_name FROM plant.parts p JOIN walk w ON p.fits_into = w.node
)
SELECT node, trail FROM walk;
-- table: plant.parts -> mart.assembly
-- table: plant.products -> mart.assembly
-- direct: plant.parts.part_id -> mart.assembly.node
-- direct: plant.parts.part_name -> mart.assembly.trail
-- direct: plant.products.product_id -> mart.assembly.node
-- direct: plant.products.product_name -> mart.assembly.trail

-- case: positional-insert-star
-- dialect: postgres
CREATE TABLE geo.fixes (fix_id INT, lat FLOAT, lon FLOAT);
CREATE TABLE mart.points (point_id INT, lon FLOAT, lat FLOAT);
INSERT INTO mart.points SELECT * FROM geo.fixes;
-- table: geo.fixes -> mart.points
-- direct: geo.fixes.fix_id -> mart.points.point_id
-- direct: geo.fixes.lat -> mart.points.lon
-- direct: geo.fixes.lon -> mart.points.lat

-- case: rename-into-place
-- dialect: clickhouse
CREATE TABLE radio.plays (track UInt32, secs UInt32) ENGINE = Memory;
CREATE TABLE mart.airtime (track UInt32, total_secs UInt64) ENGINE = Memory;
CREATE TABLE mart.airtime_next ENGINE = Memory AS SELECT track, sum(secs) AS total_secs FROM radio.plays GROUP BY track;
RENAME TABLE mart.airtime TO mart.airtime_prev;
RENAME TABLE mart.airtime_next TO mart.airtime;
DROP TABLE mart.airtime_prev;
-- table: radio.plays -> mart.airtime
-- direct: radio.plays.secs -> mart.airtime.total_secs
-- direct: radio.plays.track -> mart.airtime.track

-- case: swap-into-place
-- dialect: snowflake
CREATE TABLE ski.passes (lift_id INT, riders INT);
CREATE TABLE mart.lift_use (lift_id INT, carried INT);
CREATE TABLE mart.lift_use_wip AS SELECT lift_id, SUM(riders) AS carried FROM ski.passes GROUP BY lift_id;
ALTER TABLE mart.lift_use SWAP WITH mart.lift_use_wip;
DROP TABLE mart.lift_use_wip;
-- table: ski.passes -> mart.lift_use
-- direct: ski.passes.lift_id -> mart.lift_use.lift_id
-- direct: ski.passes.riders -> mart.lift_use.carried

-- case: from-first-multi-insert
-- dialect: hive
CREATE TABLE tel.calls (caller STRING, callee STRING, secs INT);
CREATE TABLE mart.talkers (who STRING, spoke INT);
CREATE TABLE mart.missed (who STRING);
FROM tel.calls c
INSERT OVERWRITE TABLE mart.talkers SELECT c.caller, c.secs WHERE c.secs > 0
INSERT OVERWRITE TABLE mart.missed SELECT c.callee WHERE c.secs = 0;
-- table: tel.calls -> mart.missed
-- table: tel.calls -> mart.talkers
-- direct: tel.calls.callee -> mart.missed.who
-- direct: tel.calls.caller -> mart.talkers.who
-- direct: tel.calls.secs -> mart.talkers.spoke

-- case: union-by-name
-- dialect: duckdb
CREATE TABLE sea.buoys (site INT, celsius DOUBLE);
CREATE TABLE sea.ships (knots DOUBLE, site INT);
CREATE TABLE mart.observations AS SELECT site, celsius FROM sea.buoys UNION ALL BY NAME SELECT knots, site FROM sea.ships;
-- table: sea.buoys -> mart.observations
-- table: sea.ships -> mart.observations
-- direct: sea.buoys.celsius -> mart.observations.celsius
-- direct: sea.buoys.site -> mart.observations.site
-- direct: sea.ships.knots -> mart.observations.knots
-- direct: sea.ships.site -> mart.observations.site

-- case: three-way-union
-- dialect: snowflake
CREATE TABLE gift.cash (donor VARCHAR, given INT);
CREATE TABLE gift.cards (holder VARCHAR, charged INT);
CREATE TABLE gift.wills (estate VARCHAR, bequest INT);
CREATE TABLE mart.gifts AS
WITH pooled AS (SELECT * FROM gift.cash UNION ALL SELECT * FROM gift.cards UNION SELECT estate, bequest FROM gift.wills)
SELECT * FROM pooled;
-- table: gift.cards -> mart.gifts
-- table: gift.cash -> mart.gifts
-- table: gift.wills -> mart.gifts
-- direct: gift.cards.charged -> mart.gifts.given
-- direct: gift.cards.holder -> mart.gifts.donor
-- direct: gift.cash.donor -> mart.gifts.donor
-- direct: gift.cash.given -> mart.gifts.given
-- direct: gift.wills.bequest -> mart.gifts.given
-- direct: gift.wills.estate -> mart.gifts.donor

-- case: insert-reads-own-target
-- dialect: redshift
CREATE TABLE art.arrivals (piece_no INT, caption VARCHAR);
CREATE TABLE mart.catalogue (piece_no INT, caption VARCHAR);
INSERT INTO mart.catalogue (piece_no, caption)
SELECT fresh.piece_no, fresh.caption
FROM (SELECT a.piece_no, a.caption FROM art.arrivals a
      LEFT JOIN mart.catalogue c ON c.piece_no = a.piece_no WHERE c.piece_no IS NULL) fresh;
-- table: art.arrivals -> mart.catalogue
-- direct: art.arrivals.caption -> mart.catalogue.caption
-- direct: art.arrivals.piece_no -> mart.catalogue.piece_no

-- case: procedure-with-temp
-- dialect: tsql
CREATE TABLE wash.cycles (machine_id INT, litres INT)
CREATE TABLE mart.water_use (machine INT, used INT)
GO
CREATE PROCEDURE etl.refresh_water AS
BEGIN
  SET NOCOUNT ON
  CREATE TABLE #sums (m INT, total INT)
  INSERT INTO #sums (m, total) SELECT machine_id, SUM(litres) FROM wash.cycles GROUP BY machine_id
  INSERT INTO mart.water_use (machine, used) SELECT m, total FROM #sums
END
GO
-- table: wash.cycles -> mart.water_use
-- direct: wash.cycles.litres -> mart.water_use.used
-- direct: wash.cycles.machine_id -> mart.water_use.machine
