-- every=24h at=01:00 cru=0.92 compact=0.1
FROM erp.orders
INSERT INTO clean.orders
  SELECT id AS order_id, customer_id, store_id, session_id, placed_at, to_date(placed_at) AS dt
  WHERE total >= 0 AND to_date(placed_at) = '${day}'
INSERT INTO clean.bad_orders
  SELECT id AS order_id, total, placed_at
  WHERE total < 0 AND to_date(placed_at) = '${day}';

-- every=24h at=01:05 cru=1.15
INSERT OVERWRITE TABLE clean.order_items PARTITION (dt = '${day}')
SELECT order_id, upper(sku) AS sku, quantity, price_cents / 100 AS price,
  coalesce(discount_cents, 0) / 100 AS discount
FROM erp.order_items
WHERE to_date(created_at) = '${day}';

-- every=24h at=01:08 cru=0.38
MERGE INTO clean.customers t
USING erp.customers s ON t.customer_id = s.id
WHEN MATCHED AND s.updated_at >= '${day}' THEN UPDATE SET email = lower(s.email), city = s.city
WHEN NOT MATCHED THEN INSERT (customer_id, email, city, joined_on)
  VALUES (s.id, lower(s.email), s.city, to_date(s.created_at));

-- every=24h at=01:10 cru=0.09
INSERT OVERWRITE TABLE clean.products
SELECT upper(sku) AS sku, trim(title) AS title, split(category_path, '/')[0] AS category, list_price
FROM erp.products
WHERE NOT is_test;

-- every=24h at=01:11 cru=0.02
INSERT OVERWRITE TABLE clean.stores
SELECT id AS store_id, name AS store, region, floor_area
FROM erp.stores;

-- every=24h at=01:14 cru=0.47
INSERT INTO clean.payments (order_id, method, paid, fee, dt)
SELECT order_id, method, amount_cents / 100, fee_cents / 100, to_date(captured_at)
FROM erp.payments
WHERE state = 'captured' AND to_date(captured_at) = '${day}';

-- every=24h at=01:16 cru=0.13
INSERT OVERWRITE TABLE clean.returns PARTITION (dt = '${day}')
SELECT order_id, upper(sku) AS sku, quantity, coalesce(reason, 'unknown') AS reason
FROM erp.returns
WHERE to_date(received_at) = '${day}';

-- every=24h at=01:20 cru=0.74
INSERT OVERWRITE TABLE clean.stock PARTITION (dt = '${day}')
SELECT store_id, upper(sku) AS sku, max_by(on_hand, counted_at) AS on_hand
FROM erp.stock
GROUP BY store_id, upper(sku);

-- every=24h at=01:25 cru=3.6 compact=0.28
INSERT OVERWRITE TABLE clean.clicks PARTITION (dt = '${day}')
SELECT e.session_id, e.customer_id, e.action, e.sku, e.campaign, c.received_at AS clicked_at
FROM raw.clicks c
LATERAL VIEW json_tuple(c.payload, 'sid', 'uid', 'action', 'sku', 'utm') e
  AS session_id, customer_id, action, sku, campaign
WHERE to_date(c.received_at) = '${day}';

-- every=24h at=01:30 cru=1.7
INSERT OVERWRITE TABLE clean.receipts PARTITION (dt = '${day}')
SELECT CAST(get_json_object(payload, '$.id') AS BIGINT) AS receipt_id,
  CAST(get_json_object(payload, '$.store') AS INT) AS store_id,
  CAST(get_json_object(payload, '$.member') AS BIGINT) AS customer_id,
  from_json(get_json_object(payload, '$.items'), 'array<struct<sku:string,qty:int,price:double>>') AS items
FROM raw.receipts
WHERE to_date(received_at) = '${day}';

-- every=24h at=01:34 cru=0.05
INSERT OVERWRITE TABLE clean.ad_spend PARTITION (dt = '${day}')
SELECT lower(campaign) AS campaign, network, sum(cost_micros) / 1e6 AS spend
FROM raw.ad_spend
WHERE dt = '${day}'
GROUP BY lower(campaign), network;
