-- every=24h at=05:10 cru=0.62
INSERT OVERWRITE TABLE report.revenue
WITH days AS (
  SELECT dt, channel, sum(revenue) AS revenue, sum(margin) AS margin
  FROM mart.daily_sales
  GROUP BY dt, channel)
SELECT dt, channel, revenue, margin,
  revenue / lag(revenue, 7) OVER (PARTITION BY channel ORDER BY dt) - 1 AS growth
FROM days;

-- every=24h at=05:14 cru=0.36
INSERT OVERWRITE TABLE report.store_ranking
SELECT t.store, t.region, sum(d.revenue) / t.floor_area AS density,
  rank() OVER (PARTITION BY t.region ORDER BY sum(d.revenue) DESC) AS place
FROM mart.daily_sales d
JOIN clean.stores t ON t.store_id = d.store_id
WHERE d.dt >= '${week_ago}'
GROUP BY t.store, t.region, t.floor_area;

-- every=24h at=05:18 cru=0.17
INSERT OVERWRITE TABLE report.campaigns PARTITION (dt = '${day}')
SELECT s.campaign, s.network, s.spend, a.revenue / nullif(s.spend, 0) AS roas
FROM clean.ad_spend s
LEFT JOIN mart.attribution a ON a.campaign = s.campaign AND a.dt = s.dt
WHERE s.dt = '${day}';

-- every=24h at=05:22 cru=0.48
INSERT OVERWRITE TABLE report.reorders
SELECT i.supplier, i.sku, ceil(f.next_week + 2 * f.spread - sum(i.on_hand)) AS to_order
FROM core.inventory i
JOIN ml.forecast f ON f.sku = i.sku
GROUP BY i.supplier, i.sku, f.next_week, f.spread
HAVING sum(i.on_hand) < f.next_week;

-- every=24h at=05:26 cru=0.29
INSERT OVERWRITE TABLE report.return_rates
WITH sold AS (SELECT sku, sum(units) AS units FROM mart.product_sales GROUP BY sku)
SELECT r.sku, r.reason, sum(r.quantity) / s.units AS return_rate
FROM core.refunds r
JOIN sold s ON s.sku = r.sku
GROUP BY r.sku, r.reason, s.units;

-- every=24h at=05:30 cru=0.21 dynamic=true
CREATE OR REPLACE DYNAMIC TABLE report.cash_flow AS
SELECT dt, account, sum(amount) AS net, sum(sum(amount)) OVER (PARTITION BY account ORDER BY dt) AS balance
FROM core.ledger
GROUP BY dt, account;

-- every=24h at=05:34 cru=0.08 dynamic=true
CREATE OR REPLACE DYNAMIC TABLE report.kpis AS
SELECT r.dt, sum(r.revenue) AS revenue, sum(r.margin) / sum(r.revenue) AS margin_rate,
  max(f.carted / f.visits) AS cart_rate
FROM report.revenue r
JOIN mart.funnel f ON f.dt = r.dt
GROUP BY r.dt;

-- every=24h at=05:38 cru=1.1
INSERT OVERWRITE TABLE report.old_sales
SELECT dt, category, sum(revenue) AS turnover
FROM mart.daily_sales
GROUP BY dt, category;

-- every=168h at=05:42 cru=0.4
CREATE OR REPLACE TABLE report.retention AS
SELECT cohort, age, buyers / first_value(buyers) OVER (PARTITION BY cohort ORDER BY age) AS retained
FROM mart.cohorts;

-- every=24h at=05:50 cru=0.14
COPY INTO VOLUME report.crm_export SUBDIRECTORY '${day}'
FROM (SELECT email_hash, tier, spend_band FROM mart.segments WHERE lapsed)
FILE_FORMAT = (TYPE = CSV);

-- every=24h at=05:54 cru=0.26
INSERT OVERWRITE TABLE report.conversion PARTITION (dt = '${day}')
SELECT v.sku, v.dwell, coalesce(s.units, 0) / v.viewers AS conversion
FROM mart.product_views v
LEFT JOIN mart.product_sales s ON s.sku = v.sku AND s.dt = v.dt
WHERE v.dt = '${day}';

-- every=24h at=05:56 cru=0.12
INSERT OVERWRITE TABLE report.at_risk
SELECT c.city, sum(h.risk * h.spend) AS spend_at_risk
FROM ml.churn h
JOIN core.customers c ON c.customer_id = h.customer_id
GROUP BY c.city;

-- every=24h at=05:58 cru=0.07 dynamic=true
CREATE OR REPLACE DYNAMIC TABLE report.delivery AS
SELECT t.region, c.carrier, sum(c.on_time * c.parcels) / sum(c.parcels) AS on_time
FROM mart.carriers c
JOIN clean.stores t ON t.store_id = c.store_id
GROUP BY t.region, c.carrier;
