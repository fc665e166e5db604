-- every=6h at=00:05 cru=0.21 compact=0.35 last=missing
COPY INTO raw.clicks FROM (
  SELECT CAST(value AS STRING) AS payload, `timestamp` AS received_at
  FROM read_kafka('kafka.example:9092', 'clicks', '', 'retail', '', '', '', '', 'raw', 'raw', 0, map()));

-- every=12h at=00:10 cru=0.16 compact=0.12
COPY INTO raw.receipts FROM (
  SELECT CAST(value AS STRING) AS payload, `timestamp` AS received_at
  FROM read_kafka('kafka.example:9092', 'tills', '', 'retail', '', '', '', '', 'raw', 'raw', 0, map()));

-- every=24h at=00:20 cru=0.06
COPY INTO raw.prices
FROM VOLUME raw.supplier_files (sku STRING, supplier STRING, unit_cost DECIMAL(9, 2), dt DATE)
USING CSV OPTIONS ('header' = 'true') SUBDIRECTORY '${day}';

-- every=24h at=00:22 cru=0.04
COPY INTO raw.ad_spend
FROM VOLUME raw.ad_files (campaign STRING, network STRING, cost_micros BIGINT, dt DATE)
USING CSV OPTIONS ('header' = 'true') SUBDIRECTORY '${day}';

-- every=24h at=00:24 cru=0.11
COPY INTO raw.parcels
FROM VOLUME raw.carrier_files (order_id BIGINT, carrier STRING, delivered_at TIMESTAMP)
USING PARQUET SUBDIRECTORY '${day}';
