-- every=24h at=03:00 cru=2.3
INSERT OVERWRITE TABLE mart.daily_sales PARTITION (dt = '${day}')
SELECT s.store_id, s.channel, p.category, sum(s.revenue) AS revenue,
  sum(s.revenue - s.quantity * p.unit_cost) AS margin
FROM core.sales s
JOIN core.products p ON p.sku = s.sku
WHERE s.dt = '${day}'
GROUP BY s.store_id, s.channel, p.category;

-- every=24h at=03:06 cru=1.4
INSERT OVERWRITE TABLE mart.product_sales PARTITION (dt = '${day}')
SELECT sku, sum(quantity) AS units, sum(revenue) AS revenue
FROM core.sales
WHERE dt = '${day}'
GROUP BY sku;

-- every=24h at=03:10 cru=3.1
INSERT OVERWRITE TABLE mart.customer_value
SELECT s.customer_id, max(s.dt) AS last_order_on, sum(s.revenue) AS spend,
  sum(s.revenue * coalesce(l.bonus, 1)) AS points
FROM core.sales s
LEFT JOIN mart.loyalty l ON l.customer_id = s.customer_id
GROUP BY s.customer_id;

-- every=24h at=03:18 cru=0.44
INSERT OVERWRITE TABLE mart.loyalty
SELECT customer_id, CASE WHEN points > 5000 THEN 'gold' ELSE 'member' END AS tier,
  if(points > 5000, 1.5, 1) AS bonus
FROM mart.customer_value;

-- every=24h at=03:22 cru=2.6 spike=1.6
INSERT OVERWRITE TABLE mart.attribution PARTITION (dt = '${day}')
SELECT v.campaign, count(DISTINCT w.order_id) AS orders, sum(w.revenue) AS revenue
FROM core.sessions v
JOIN core.web_sales w ON w.session_id = v.session_id
WHERE w.dt = '${day}' AND v.dt >= '${since}'
GROUP BY v.campaign;

-- every=24h at=03:28 cru=0.8 dynamic=true
CREATE OR REPLACE DYNAMIC TABLE mart.funnel AS
SELECT dt, count(session_id) AS visits, count_if(views > 0) AS browsed, count_if(adds > 0) AS carted
FROM core.sessions
GROUP BY dt;

-- every=1h at=00:00 cru=0.31 dynamic=true
CREATE OR REPLACE DYNAMIC TABLE mart.live_stock REFRESH INTERVAL 1 HOUR AS
SELECT i.store_id, i.sku, i.on_hand - coalesce(sum(s.quantity), 0) AS available
FROM core.inventory i
LEFT JOIN core.sales s ON s.store_id = i.store_id AND s.sku = i.sku AND s.dt = current_date()
GROUP BY i.store_id, i.sku, i.on_hand;

-- every=24h at=03:32 cru=0.19 dynamic=true last=fails
CREATE OR REPLACE DYNAMIC TABLE mart.carriers AS
SELECT carrier, store_id, count(order_id) AS parcels, avg(if(days_taken <= 2, 1, 0)) AS on_time
FROM core.deliveries
GROUP BY carrier, store_id;

-- every=168h at=03:36 cru=5.2
CREATE OR REPLACE TABLE mart.cohorts AS
SELECT trunc(c.first_order_on, 'MM') AS cohort, floor(months_between(s.dt, c.first_order_on)) AS age,
  count(DISTINCT s.customer_id) AS buyers
FROM core.customers c
JOIN core.sales s ON s.customer_id = c.customer_id
GROUP BY 1, 2;

-- every=24h at=03:44 cru=0.87
INSERT OVERWRITE TABLE mart.segments
SELECT c.email_hash, c.city, l.tier, ntile(5) OVER (ORDER BY v.spend) AS spend_band,
  v.last_order_on < '${month_ago}' AS lapsed
FROM core.customers c
JOIN mart.customer_value v ON v.customer_id = c.customer_id
JOIN mart.loyalty l ON l.customer_id = c.customer_id;

-- every=24h at=03:48 cru=0.53
INSERT OVERWRITE TABLE mart.product_views PARTITION (dt = '${day}')
SELECT sku, count(DISTINCT session_id) AS viewers, percentile_approx(seconds, 0.5) AS dwell
FROM core.page_views
WHERE dt = '${day}'
GROUP BY sku;

-- every=24h at=03:52 cru=0.33
INSERT OVERWRITE TABLE mart.suppliers
SELECT supplier, count(DISTINCT sku) AS lines, sum(stock_value) AS stock_value
FROM core.inventory
GROUP BY supplier;
