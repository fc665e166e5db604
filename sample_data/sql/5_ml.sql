-- every=24h at=04:00 cru=5.8 by=ml_pipeline
INSERT OVERWRITE TABLE ml.browsing
SELECT customer_id, sku, sum(if(action = 'add', 3, 1)) AS interest
FROM clean.clicks
WHERE dt >= '${month_ago}' AND customer_id IS NOT NULL
GROUP BY customer_id, sku;

-- every=24h at=04:15 cru=9.4 by=ml_pipeline
CREATE OR REPLACE TABLE ml.affinity AS
SELECT a.sku, b.sku AS related_sku, sum(a.interest * b.interest) AS score
FROM ml.browsing a
JOIN ml.browsing b ON b.customer_id = a.customer_id AND b.sku <> a.sku
GROUP BY a.sku, b.sku;

-- every=24h at=04:40 cru=3.3 by=ml_pipeline
INSERT OVERWRITE TABLE ml.suggestions
WITH ranked AS (
  SELECT sku, related_sku, rank() OVER (PARTITION BY sku ORDER BY score DESC) AS place
  FROM ml.affinity)
SELECT sku, collect_list(related_sku) AS suggested
FROM ranked
WHERE place <= 10
GROUP BY sku;

-- every=24h at=04:50 cru=2.8 by=ml_pipeline
INSERT OVERWRITE TABLE ml.forecast
SELECT sku, 7 * avg(units) AS next_week, stddev(units) AS spread
FROM mart.product_sales
WHERE dt >= '${month_ago}'
GROUP BY sku;

-- every=24h at=04:56 cru=1.2 by=ml_pipeline
INSERT OVERWRITE TABLE ml.churn
SELECT v.customer_id, 1 - exp(-datediff('${day}', v.last_order_on) / 90) AS risk, v.spend
FROM mart.customer_value v
WHERE EXISTS (SELECT 1 FROM core.customers c WHERE c.customer_id = v.customer_id);
