-- every=24h at=02:00 cru=0.24
INSERT OVERWRITE TABLE core.products
WITH quotes AS (
  SELECT sku, supplier, unit_cost, row_number() OVER (PARTITION BY sku ORDER BY dt DESC) AS age
  FROM raw.prices)
SELECT p.sku, p.title, p.category, p.list_price, q.supplier, q.unit_cost
FROM clean.products p
LEFT JOIN quotes q ON q.sku = p.sku AND q.age = 1;

-- every=24h at=02:04 cru=0.66
INSERT OVERWRITE TABLE core.customers
SELECT c.customer_id, sha2(c.email, 256) AS email_hash, c.city, c.joined_on, min(o.dt) AS first_order_on
FROM clean.customers c
LEFT JOIN clean.orders o ON o.customer_id = c.customer_id
GROUP BY c.customer_id, c.email, c.city, c.joined_on;

-- every=24h at=02:08 cru=1.9
INSERT OVERWRITE TABLE core.web_sales PARTITION (dt = '${day}')
SELECT o.order_id, o.customer_id, o.store_id, o.session_id, i.sku, i.quantity,
  i.quantity * i.price - i.discount AS revenue
FROM clean.orders o
JOIN clean.order_items i ON i.order_id = o.order_id
WHERE o.dt = '${day}';

-- every=24h at=02:14 cru=4.4 compact=0.2
INSERT OVERWRITE TABLE core.sales PARTITION (dt = '${day}')
SELECT order_id, 'web' AS channel, customer_id, store_id, sku, quantity, revenue
FROM core.web_sales
WHERE dt = '${day}'
UNION ALL
SELECT receipt_id, 'store', customer_id, store_id, item.sku, item.qty, item.qty * item.price
FROM clean.receipts LATERAL VIEW explode(items) basket AS item
WHERE dt = '${day}';

-- every=24h at=02:20 cru=0.42
INSERT OVERWRITE TABLE core.refunds PARTITION (dt = '${day}')
SELECT r.order_id, r.sku, r.reason, r.quantity, r.quantity * i.price AS refunded
FROM clean.returns r
JOIN clean.order_items i ON i.order_id = r.order_id AND i.sku = r.sku
WHERE r.dt = '${day}';

-- every=24h at=02:24 cru=0.58
MERGE INTO core.deliveries t
USING (
  SELECT o.order_id, o.store_id, p.carrier, datediff(p.delivered_at, o.placed_at) AS days_taken
  FROM raw.parcels p JOIN clean.orders o ON o.order_id = p.order_id
  WHERE p.delivered_at >= '${day}') s
ON t.order_id = s.order_id
WHEN MATCHED THEN UPDATE SET *
WHEN NOT MATCHED THEN INSERT *;

-- every=24h at=02:30 cru=4.1 spike=5.5
INSERT OVERWRITE TABLE core.sessions PARTITION (dt)
SELECT session_id, max(customer_id) AS customer_id, min_by(campaign, clicked_at) AS campaign,
  count_if(action = 'view') AS views, count_if(action = 'add') AS adds, dt
FROM clean.clicks
WHERE dt >= '${since}'
GROUP BY session_id, dt;

-- every=24h at=02:36 cru=1.3
INSERT OVERWRITE TABLE core.inventory
SELECT s.store_id, s.sku, p.supplier, s.on_hand, s.on_hand * p.unit_cost AS stock_value
FROM clean.stock s
JOIN core.products p ON p.sku = s.sku
WHERE s.dt = '${day}';

-- every=24h at=02:40 cru=0.51
INSERT OVERWRITE TABLE core.ledger PARTITION (dt = '${day}')
SELECT order_id, method AS account, paid - fee AS amount FROM clean.payments WHERE dt = '${day}'
UNION ALL
SELECT order_id, 'refunds', -refunded FROM core.refunds WHERE dt = '${day}';

-- every=24h at=02:44 cru=0.95
INSERT OVERWRITE TABLE core.page_views PARTITION (dt = '${day}')
SELECT session_id, sku,
  unix_timestamp(lead(clicked_at) OVER (PARTITION BY session_id ORDER BY clicked_at))
    - unix_timestamp(clicked_at) AS seconds
FROM clean.clicks
WHERE dt = '${day}' AND action = 'view';
