insert into raw.orders (id, store_id, method, cents, placed_at)
select order_id, store_id, lower(payment_method), total_cents, created_at
from landing.orders
where created_at::date = '{{ ds }}';
