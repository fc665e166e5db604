-- every=4h at=03:02 cru=0.03 by=dashboards
SELECT dt, revenue, margin_rate, cart_rate FROM report.kpis WHERE dt >= '${month_ago}';

-- every=6h at=01:03 cru=0.09 by=dashboards
SELECT dt, channel, revenue, growth FROM report.revenue WHERE dt >= '${week_ago}';

-- every=8h at=07:04 cru=0.05 by=dashboards
SELECT store, density FROM report.store_ranking WHERE place <= ${number};

-- every=12h at=08:05 cru=0.07 by=dashboards
SELECT network, avg(roas) AS roas FROM report.campaigns WHERE dt = '${day}' GROUP BY network;

-- every=12h at=08:06 cru=0.06 by=dashboards
SELECT region, carrier, on_time FROM report.delivery;

-- every=24h at=08:07 cru=0.04 by=dashboards
SELECT supplier, sku, to_order FROM report.reorders ORDER BY to_order DESC;

-- every=24h at=08:08 cru=0.05 by=dashboards
SELECT account, net, balance FROM report.cash_flow WHERE dt = '${day}';

-- every=24h at=08:09 cru=0.08 by=dashboards
SELECT p.title, r.reason, r.return_rate
FROM report.return_rates r JOIN core.products p ON p.sku = r.sku;

-- every=24h at=08:10 cru=0.02 by=dashboards
SELECT cohort, age, retained FROM report.retention;

-- every=168h at=10:15 cru=0.06 by=analytics
SELECT sku, available FROM mart.live_stock WHERE store_id = ${number} AND available < 5;

-- every=24h at=09:00 cru=1.2 by=analytics chance=0.8
SELECT t.region, p.category, sum(s.revenue) AS revenue
FROM core.sales s
JOIN core.products p ON p.sku = s.sku
JOIN clean.stores t ON t.store_id = s.store_id
WHERE s.dt >= '${month_ago}'
GROUP BY ROLLUP (t.region, p.category);

-- every=24h at=09:00 cru=0.9 by=analytics chance=0.5
SELECT campaign, avg(views) AS views FROM core.sessions WHERE dt >= '${week_ago}' GROUP BY campaign;

-- every=24h at=09:00 cru=0.3 by=analytics chance=0.6
SELECT city, tier, count(*) AS members FROM mart.segments GROUP BY city, tier;

-- every=24h at=09:00 cru=0.2 by=analytics chance=0.7
SELECT category, sum(margin) AS margin FROM mart.daily_sales WHERE store_id = ${number} GROUP BY category;

-- every=72h at=09:30 cru=0.02 by=monitoring
SELECT count(*) AS rejected FROM clean.bad_orders WHERE placed_at >= '${week_ago}';

-- every=24h at=06:30 cru=0.12 by=monitoring
SELECT job_id, cru FROM information_schema.job_history WHERE status = 'FAILED' AND pt_date = '${day}';

-- every=12h at=08:11 cru=0.06 by=dashboards
SELECT sku, dwell, conversion FROM report.conversion WHERE dt = '${day}' ORDER BY conversion DESC LIMIT 50;

-- every=24h at=08:12 cru=0.02 by=dashboards
SELECT city, spend_at_risk FROM report.at_risk;

-- every=24h at=08:13 cru=0.02 by=dashboards
SELECT supplier, lines, stock_value FROM mart.suppliers;
